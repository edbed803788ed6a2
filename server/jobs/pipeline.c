#include "server/jobs/pipeline.h"

#include "server/jobs/report.h"
#include "server/jobs/watch.h"
#include "server/log.h"
#include "server/rpc/client.h"
#include "server/server.h"

#include <stdlib.h>
#include <string.h>

static json_t *estimate(struct job *job)
{
    uint64_t bytes = job->skips_engine ? 0 : job->type->bytes(job);
    uint64_t available = admission_ceiling(&job->server->pipeline.admission);
    return json_pack("{so so sb}", "bytes", reply_count(bytes), "available", reply_count(available),
                     "fits", bytes <= available);
}

static void conclude(struct job *job)
{
    job->stage = STAGE_ENDED;
    job->ended_at = now_ms();
    if (!job->failed) {
        error_no_host_memory(&job->err); /* Unless finish() gives another reason. */
        json_t *result = job->only_estimate ? estimate(job) : job->type->finish(job);
        job->result = report_complete_result(job, result);
        job->failed = !job->result;
    }
    if (job->failed && job->err.kind == ERR_CANCELLED && job->server->stopping)
        error_set(&job->err, ERR_CANCELLED, "the job was cancelled: the daemon is shutting down");
    if (job->failed && job->err.kind == ERR_DEVICE_FAULT)
        log_line("%s%s%s: %s", job->method->name, job->graph[0] ? " on " : "",
                 job->graph[0] ? quote_string(job->graph).text : "", job->err.message);
}

/* Only a job that went through the gate, or failed, can have anything large left. */
static void release_state(struct job *job)
{
    void *state = job->state;
    bool holds_any = job->type->release && job->has_started;
    job->state = NULL;
    if (holds_any && (job->is_through_gate || job->failed)) {
        chores_add(&job->server->chores, job->type->release, free, state);
        return;
    }
    if (holds_any)
        job->type->release(state);
    free(state);
}

static void release_resources(struct job *job)
{
    struct server *server = job->server;
    alarm_cancel(&job->timeout);
    if (job->version)
        catalog_release(&server->catalog, job->version);
    if (job->pattern_version)
        catalog_release(&server->catalog, job->pattern_version);
    job->version = job->pattern_version = NULL;
    release_state(job);
    if (job->is_through_gate) {
        job->request->client->bulky_jobs--;
        client_wake(job->request->client);
    }
}

static void end(struct job *job)
{
    struct request *request = job->request;
    conclude(job);
    release_resources(job);
    if (!request->answered && job->failed)
        request_send_error_object(request, report_error(job));
    else if (!request->answered)
        request_send_result(request,
                            (struct result){.value = json_incref(job->result), .rows = job->rows});
    watch_dismiss_all(job);
    job->request = NULL;
    registry_retire(&job->server->pipeline.registry, job);
    request_free(request);
}

static void fail(struct job *job)
{
    job->failed = true;
    end(job);
}

static void run_on_worker(struct job *job, enum job_stage stage)
{
    job->stage = stage;
    workers_submit(&job->server->pipeline.workers, job);
}

static void start_read_or_write(struct job *job, enum job_stage stage)
{
    if (!host_stage_start(&job->server->pipeline.host_stages, job, stage))
        fail(job);
}

/* The first stage that the job has after the one that it has just passed. */
static enum job_stage next_stage(const struct job *job)
{
    enum job_stage passed = job->stage;
    if (passed < STAGE_GATE && (job->reads || job->writes))
        return STAGE_GATE;
    if (passed < STAGE_READ && job->reads)
        return STAGE_READ;
    if (passed < STAGE_PLAN && job->type->plan)
        return STAGE_PLAN;
    if (passed < STAGE_ENGINE && !job->only_estimate && !job->skips_engine)
        return passed < STAGE_ADMISSION ? STAGE_ADMISSION : STAGE_ENGINE;
    return passed < STAGE_WRITE && job->writes ? STAGE_WRITE : STAGE_ENDED;
}

static void advance(struct job *job)
{
    struct pipeline *pipeline = &job->server->pipeline;
    enum job_stage next = job->failed ? STAGE_ENDED : next_stage(job);
    if (next == STAGE_ENDED) {
        end(job);
    } else if (!control_check(&job->control, &job->err)) {
        fail(job);
    } else if (next == STAGE_GATE) {
        job->stage = next;
        TAILQ_INSERT_TAIL(&job->request->client->gated_jobs, job, gate_link);
        client_wake(job->request->client);
    } else if (next == STAGE_ADMISSION) {
        job->stage = next;
        admission_enter(&pipeline->admission, job);
    } else if (next == STAGE_PLAN || next == STAGE_ENGINE) {
        pipeline->planning += next == STAGE_PLAN;
        run_on_worker(job, next);
    } else {
        start_read_or_write(job, next);
    }
}

/* Only a step can free what the job has on the engine, so one follows even a failed flush. */
static void continue_stream(struct job *job)
{
    if (job->stage == STAGE_FLUSH ||
        !host_stage_start(&job->server->pipeline.host_stages, job, STAGE_FLUSH))
        run_on_worker(job, STAGE_ENGINE);
}

static void on_return(struct job *job)
{
    struct pipeline *pipeline = &job->server->pipeline;
    if (job->wants_flush) {
        continue_stream(job);
        return;
    }
    if (job->stage == STAGE_ENGINE)
        admission_leave(&pipeline->admission, job);
    pipeline->planning -= job->stage == STAGE_PLAN;
    host_stage_leave(&pipeline->host_stages, job);
    advance(job);
    admission_review(&pipeline->admission);
}

void pipeline_open_gate(struct client *client)
{
    struct job *job;
    while ((job = TAILQ_FIRST(&client->gated_jobs)) && client->bulky_jobs < BULKY_JOBS_AT_ONCE &&
           !client_congested(client)) {
        TAILQ_REMOVE(&client->gated_jobs, job, gate_link);
        job->is_through_gate = true;
        client->bulky_jobs++;
        advance(job);
    }
}

void pipeline_stop(struct job *job, enum error_kind why)
{
    struct pipeline *pipeline = &job->server->pipeline;
    control_stop(&job->control, why);
    if (job->stage == STAGE_PLAN || job->stage == STAGE_ENGINE)
        workers_hurry(&pipeline->workers, job);
    else if (job->stage == STAGE_GATE)
        TAILQ_REMOVE(&job->request->client->gated_jobs, job, gate_link);
    else if (job->stage == STAGE_ADMISSION)
        admission_leave(&pipeline->admission, job);
    if (job->stage == STAGE_ORDER || job->stage == STAGE_GATE || job->stage == STAGE_ADMISSION) {
        control_check(&job->control, &job->err);
        fail(job);
        admission_review(&pipeline->admission);
    }
}

static void on_timeout(void *job)
{
    pipeline_stop(job, ERR_TIMEOUT);
}

static void on_hang_up(void *job)
{
    pipeline_stop(job, ERR_CANCELLED);
}

static void begin(struct request *request)
{
    struct job *job = request->job;
    job->failed = !job->type->begin(job);
    advance(job);
}

static struct job *new_job(struct request *request, const struct job_type *type, struct error *err)
{
    struct server *server = request->server;
    struct pipeline *pipeline = &server->pipeline;
    size_t jobs = pipeline->registry.unfinished_count + 1;
    int64_t timeout_ms = param_integer(request->params, "timeout_ms", 0);
    struct job *job = calloc(1, sizeof *job);
    void *state = calloc(1, type->state_bytes);
    if (!job || !state || !queue_reserve(&pipeline->admission.waiting, jobs) ||
        !workers_reserve(&pipeline->workers, jobs) ||
        (timeout_ms &&
         !(job->timeout = alarm_set(&server->loop, (uint64_t)timeout_ms, 0, on_timeout, job)))) {
        free(job);
        free(state);
        error_no_host_memory(err);
        return NULL;
    }
    job->server = server;
    job->type = type;
    job->method = request->method;
    job->request = request;
    job->state = state;
    const char *graph = param_string(request->params, "graph");
    strcpy(job->graph, graph ? graph : "");
    job->priority = (int)param_integer(request->params, "priority", 0);
    job->only_estimate = param_flag(request->params, "estimate");
    job->arrived_at = now_ms();
    TAILQ_INIT(&job->watchers);
    registry_add(&pipeline->registry, job);
    return job;
}

/* A job that could be seen at once to fail has had that for its answer, and is gone. */
static void announce(struct registry *registry, uint64_t number)
{
    struct error gone;
    struct job *job = registry_find(registry, number, &gone);
    if (job) {
        registry_keep(registry, job);
        request_send_result(job->request, (struct result){.value = report_summary(job)});
    }
}

void pipeline_submit(struct request *request, const struct job_type *type)
{
    struct registry *registry = &request->server->pipeline.registry;
    bool async = param_flag(request->params, "async") && !param_flag(request->params, "estimate");
    struct error err;
    if (async && registry->unfinished_async == MAX_ASYNC_JOBS)
        error_set(&err, ERR_BUSY, "%d async jobs are unfinished already; wait for some to end",
                  MAX_ASYNC_JOBS);
    else
        request->job = new_job(request, type, &err);
    struct job *job = request->job;
    if (!job) {
        request_refuse(request, &err);
        return;
    }
    if (param_flag(request->params, "progress") && !watch_progress(job, &job->err)) {
        fail(job);
        return;
    }
    if (!async)
        request_on_abandon(request, on_hang_up, job);
    uint64_t number = job->number;
    order_enter(&request->client->order, request, begin);
    if (async)
        announce(registry, number);
}

bool pipeline_open(struct server *server, int workers, struct error *err)
{
    struct pipeline *pipeline = &server->pipeline;
    registry_init(&pipeline->registry);
    admission_init(&pipeline->admission, &server->catalog, &pipeline->registry, advance);
    if (!returns_open(&pipeline->returns, &server->loop, on_return))
        return error_set(err, ERR_BUSY, "cannot open an event descriptor");
    if (!workers_start(&pipeline->workers, server->engine, workers, &pipeline->returns, err)) {
        pipeline_close(pipeline);
        return false;
    }
    pipeline->admission.lane_bytes = server->engine->ops->memory(server->engine).used;
    return true;
}

void pipeline_close(struct pipeline *pipeline)
{
    workers_stop(&pipeline->workers);
    returns_close(&pipeline->returns);
    registry_clear(&pipeline->registry);
    queue_free(&pipeline->admission.waiting);
}
