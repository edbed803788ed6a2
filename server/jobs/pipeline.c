#include "server/jobs/pipeline.h"

#include "runtime/arithmetic.h"
#include "runtime/cluster_view.h"
#include "server/access/quota.h"
#include "server/access/rights.h"
#include "server/jobs/graph_wait.h"
#include "server/jobs/host_indexes.h"
#include "server/jobs/report.h"
#include "server/jobs/watch.h"
#include "server/loop/spin.h"

#include <stdlib.h>
#include <string.h>

static json_t *estimate(struct job *job)
{
    uint64_t needed = job->skips_engine ? 0 : job->type->bytes(job);
    uint64_t available = admission_available(&job->pipeline->admission, job);
    uint64_t allowed = quota_memory_left(job->account);
    available = smaller(allowed, available);
    uint64_t most = job->type->most_bytes ? job->type->most_bytes(job) : needed;
    if (most > available)
        most = larger(needed, available);
    return json_pack("{so so sb}", "bytes", reply_count(most), "available", reply_count(available),
                     "fits", needed <= available);
}

static void conclude(struct job *job)
{
    job->stage = STAGE_ENDED;
    job->ended_at = now_ms();
    if (!job->failed) {
        job->err.kind = ERR_NONE;
        json_t *result = job->only_estimate ? estimate(job) : job->type->finish(job);
        job->result = report_complete_result(job, result);
        job->failed = !job->result;
        if (job->failed && job->err.kind == ERR_NONE) /* finish() gave no other reason. */
            error_no_host_memory(&job->err);
    }
    struct engine *engine = job->engine;
    /* Whatever else went wrong, such as a missing graph, may have followed from the fault. */
    if (job->failed && job->err.kind != ERR_DEVICE_FAULT && !engine->ops->healthy(engine))
        error_set(&job->err, ERR_DEVICE_FAULT,
                  "the GPU had a fault; retry once the daemon has restarted");
    if (job->failed && cluster_fault(engine))
        error_set(&job->err, ERR_DEVICE_FAULT, "%s; retry once the cluster has restarted",
                  cluster_fault(engine));
    if (job->failed && job->err.kind == ERR_CANCELLED && job->request->client->all->is_closing)
        error_set(&job->err, ERR_CANCELLED, "the job was cancelled: the daemon is shutting down");
}

static void record(const struct job *job)
{
    counters_add_job(job->pipeline->counters, method_index(job->method),
                     job->failed ? job->err.kind : ERR_NONE,
                     (job->ended_at - job->arrived_at) / 1000);
    if (job->failed)
        counters_add_refusal(job->pipeline->counters, &job->err);
    job_log_add(job->pipeline->log, job);
}

static size_t own_bytes(const struct job_type *type)
{
    return sizeof(struct job) + type->state_bytes;
}

static bool may_hold_much(const struct job *job)
{
    return job->has_started &&
           (job->failed || (job->is_through_gate && !job->is_short && !job->holds_little));
}

static void release_state(struct job *job)
{
    void *state = job->state;
    bool holds_any = job->type->release && job->has_begun;
    job->state = NULL;
    if (holds_any && may_hold_much(job)) {
        cleanup_add(job->catalog->cleanup, job->type->release, free, state);
        return;
    }
    if (holds_any)
        job->type->release(state);
    free(state);
}

static void release_resources(struct job *job)
{
    timer_cancel(&job->timeout);
    graph_wait_release(job);
    catalog_release(job->version);
    catalog_release(job->pattern_version);
    job->version = job->pattern_version = NULL;
    release_state(job);
    budget_give(job->counted_in, own_bytes(job->type));
    if (job->has_turn)
        write_queue_leave(&job->pipeline->write_queue, job);
    if (job->is_through_gate) {
        job->request->client->bulk_jobs--;
        client_wake(job->request->client);
    }
}

static void leave_admission(struct job *job)
{
    if (job->stays_admitted)
        admission_leave(&job->pipeline->admission, job);
    job->stays_admitted = false;
}

static void end(struct job *job)
{
    struct request *request = job->request;
    leave_admission(job);
    if (job->stage == STAGE_STORE || job->stage == STAGE_COMMIT)
        job->account->storing_bytes -= job->snapshot_bytes;
    conclude(job);
    record(job);
    host_indexes_review(job, &job->pipeline->admission.mover);
    release_resources(job);
    if (!request->answered && job->failed)
        request_send_error_object(request, report_error(job));
    else if (!request->answered)
        request_send_result(request,
                            (struct result){.value = json_incref(job->result), .rows = job->rows});
    watch_dismiss_all(job);
    job->request = NULL;
    registry_retire(&job->pipeline->registry, job);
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
    workers_submit(&job->pipeline->workers, job);
}

static void run_on_own_thread(struct job *job, enum job_stage stage)
{
    if (!host_stage_start(&job->pipeline->host_stages, job, stage))
        fail(job);
    else if (stage < STAGE_ENGINE)
        workers_expect(&job->pipeline->workers);
}

static void start_plan(struct job *job)
{
    job->pipeline->planning++;
    if (job->pattern_version)
        job->pattern_csr = catalog_pin(job->pattern_version);
    run_on_worker(job, STAGE_PLAN);
}

static void end_plan(struct job *job)
{
    job->pipeline->planning--;
    if (job->pattern_version)
        catalog_unpin(job->pattern_version);
}

static void start_store(struct job *job)
{
    if (!quota_check_disk(job->catalog, job->account, job->graph, job->snapshot_bytes, &job->err)) {
        fail(job);
        return;
    }
    job->account->storing_bytes += job->snapshot_bytes;
    run_on_own_thread(job, STAGE_STORE);
}

static bool propose(void *context, struct plan *plan)
{
    struct job *job = context;
    if (control_check(&job->control, &job->err) && job->type->propose(job, plan))
        return true;
    plan->err = job->err;
    return false;
}

static void on_committed(void *context, const struct plan *plan)
{
    struct job *job = context;
    struct admission *admission = &job->pipeline->admission;
    leave_admission(job); /* While it still has the version that it was admitted with. */
    job->store_ms += plan->store_ms;
    job->kept_snapshot = plan->kept_snapshot;
    job->failed = plan->failed;
    if (plan->failed) {
        job->err = plan->err;
    } else {
        catalog_release(job->version);
        job->version = catalog_hold(plan->next);
    }
    end(job);
    admission_review(admission);
}

static void start_commit(struct job *job)
{
    const struct version *updated = job->version;
    job->stage = STAGE_COMMIT;
    job->commit =
        (struct commit){job->graph,     updated && !updated->stored ? updated->number + 1 : 0,
                        propose,        on_committed,
                        .context = job, .user = job->account};
    commits_enter(&job->persistence->commits, &job->commit);
}

static bool needs_admission(const struct job *job)
{
    if (job->skips_engine)
        return false;
    return !job->only_estimate || (job->version && !job->version->csr.graph);
}

/* The first stage that the job has after the one that it has just passed. */
static enum job_stage next_stage(const struct job *job)
{
    enum job_stage passed = job->stage;
    if (passed < STAGE_GATE && (job->reads || job->writes))
        return STAGE_GATE;
    if (passed < STAGE_READ && (job->reads || (job->writes && job->has_foreign_fds)))
        return STAGE_READ;
    if (passed < STAGE_TURN && job->type->take_turn)
        return STAGE_TURN;
    if (passed < STAGE_RESOLVE && job->resolves)
        return STAGE_RESOLVE;
    if (passed < STAGE_PLAN && job->type->plan)
        return STAGE_PLAN;
    if (passed < STAGE_ADMISSION && needs_admission(job))
        return STAGE_ADMISSION;
    if (passed == STAGE_ADMISSION && !job->only_estimate)
        return STAGE_ENGINE;
    if (passed < STAGE_STORE && job->stores)
        return STAGE_STORE;
    if (passed < STAGE_COMMIT && job->type->propose && !job->only_estimate)
        return STAGE_COMMIT;
    return passed < STAGE_WRITE && job->writes && !job->has_written ? STAGE_WRITE : STAGE_ENDED;
}

static void advance(struct job *job);

static void pass_gate(void *context)
{
    struct job *job = context;
    job->is_through_gate = true;
    job->request->client->bulk_jobs++;
    advance(job);
}

static void on_spin(uv_idle_t *spin)
{
    const struct pipeline *pipeline = spin->data;
    if (spin_lasts(pipeline->spin_until))
        spin_yield();
    else
        uv_idle_stop(spin);
}

/* A job that has just moved is likely to be back soon, or else its client with another. With more
 * jobs than workers, more get done if the loop sleeps and takes several at a time. */
static void stay_awake(struct pipeline *pipeline)
{
    bool is_crowded = pipeline->registry.unfinished_count > (size_t)pipeline->workers.count;
    pipeline->spin_until = is_crowded ? 0 : spin_deadline();
    if (spin_lasts(pipeline->spin_until))
        uv_idle_start(&pipeline->spin, on_spin);
}

static void advance(struct job *job)
{
    struct pipeline *pipeline = job->pipeline;
    stay_awake(pipeline);
    enum job_stage next = job->failed ? STAGE_ENDED : next_stage(job);
    if (next == STAGE_ENDED) {
        end(job);
    } else if (!control_check(&job->control, &job->err)) {
        fail(job);
    } else if (next == STAGE_GATE) {
        job->stage = next;
        hook_set(&job->request->client->gated_jobs, &job->gate, pass_gate, job);
        client_wake(job->request->client);
    } else if (next == STAGE_TURN) {
        job->stage = next;
        write_queue_enter(&pipeline->write_queue, job);
    } else if (next == STAGE_ADMISSION) {
        job->stage = next;
        admission_enter(&pipeline->admission, job);
    } else if (next == STAGE_PLAN && job->plans_quickly) {
        job->stage = next;
        job->failed = !workers_plan_here(job);
        advance(job);
    } else if (next == STAGE_PLAN) {
        start_plan(job);
    } else if (next == STAGE_ENGINE) {
        run_on_worker(job, next);
    } else if (next == STAGE_STORE) {
        start_store(job);
    } else if (next == STAGE_COMMIT) {
        start_commit(job);
    } else {
        run_on_own_thread(job, next);
    }
}

static void on_handback(void *context);

/* Only the time for which a flush holds the job up counts as writing. */
static void on_flushed(void *context)
{
    struct job *job = context;
    job->is_flushing = false;
    if (!job->awaits_flush_since)
        return;
    job->write_ms += now_ms() - job->awaits_flush_since;
    job->awaits_flush_since = 0;
    on_handback(job);
}

static void on_handback(void *context)
{
    struct job *job = context;
    struct pipeline *pipeline = job->pipeline;
    if (job->is_flushing) {
        job->awaits_flush_since = now_ms();
        return;
    }
    /* Only a step can free what the job has on the engine, so one follows even a refused flush. */
    if (job->wants_flush) {
        job->is_flushing = host_stage_flush(&pipeline->host_stages, job, on_flushed);
        run_on_worker(job, STAGE_ENGINE);
        return;
    }
    if (job->stage == STAGE_ENGINE) {
        admission_end_promise(&pipeline->admission, job);
        job->stays_admitted = job->type->propose && !job->wants_readmission;
        if (!job->stays_admitted)
            admission_leave(&pipeline->admission, job);
    }
    if (job->stage == STAGE_PLAN)
        end_plan(job);
    host_stage_leave(&pipeline->host_stages, job);
    if (job->wants_readmission)
        job->stage = STAGE_PLAN; /* So that next_stage() gives admission again. */
    advance(job);
    admission_review(&pipeline->admission);
}

static void on_turn(void *context)
{
    struct job *job = context;
    job->failed = !control_check(&job->control, &job->err) || !job->type->take_turn(job);
    advance(job);
}

void pipeline_stop(struct job *job, enum error_kind why)
{
    struct pipeline *pipeline = job->pipeline;
    bool awaits_turn = job->stage == STAGE_TURN && !job->has_turn;
    bool awaits_commit = job->commit.is_waiting;
    control_stop(&job->control, why);
    if (job->stage == STAGE_PLAN || job->stage == STAGE_ENGINE)
        workers_hurry(&pipeline->workers, job);
    else if (job->stage == STAGE_GATE)
        hook_set(&job->request->client->gated_jobs, &job->gate, NULL, NULL);
    else if (job->stage == STAGE_ADMISSION)
        admission_leave(&pipeline->admission, job);
    else if (awaits_turn)
        write_queue_leave(&pipeline->write_queue, job);
    else if (awaits_commit)
        commits_withdraw(&job->persistence->commits, &job->commit);
    if (job->stage <= STAGE_GATE || job->stage == STAGE_ADMISSION || awaits_turn || awaits_commit) {
        control_check(&job->control, &job->err);
        fail(job);
        admission_review(&pipeline->admission);
    }
}

/* Stopping one job can end others, so each is looked for afresh, newest first. */
void pipeline_stop_all(struct pipeline *pipeline, enum error_kind why)
{
    struct job_list *unfinished = &pipeline->registry.unfinished;
    for (struct job *job = TAILQ_LAST(unfinished, job_list); job;) {
        if (control_stopped(&job->control)) {
            job = TAILQ_PREV(job, job_list, registry_link);
        } else {
            pipeline_stop(job, why);
            job = TAILQ_LAST(unfinished, job_list);
        }
    }
}

/* An update counts from before its graph is restored, since the name may pass to another version
 * meanwhile. */
bool pipeline_is_updating(const void *context, const char *name)
{
    const struct pipeline *pipeline = context;
    const struct job *job;
    TAILQ_FOREACH (job, &pipeline->registry.unfinished, registry_link)
        if (job->type->take_turn && job->stage != STAGE_ORDER && strcmp(job->graph, name) == 0)
            return true;
    return false;
}

static void on_timeout(void *job)
{
    pipeline_stop(job, ERR_TIMEOUT);
}

static void on_hang_up(void *job)
{
    pipeline_stop(job, ERR_CANCELLED);
}

static void begin_with_graphs(struct job *job)
{
    if (!job->failed) {
        job->has_begun = true;
        job->failed = !job->type->begin(job);
    }
    graph_wait_release(job);
    advance(job);
}

static void begin(void *context)
{
    struct job *job = context;
    if (graph_wait_start(job, begin_with_graphs)) {
        job->stage = STAGE_RESTORE;
        job->has_started = true;
    } else {
        begin_with_graphs(job);
    }
}

static struct job *new_job(struct pipeline *pipeline, struct request *request,
                           const struct job_type *type, struct error *err)
{
    struct account *account = request->caller->account;
    struct budget *counted_in = client_count(request->client, own_bytes(type), err);
    if (!counted_in)
        return NULL;
    int64_t timeout_ms = param_integer(request->params, "timeout_ms", 0);
    struct job *job = calloc(1, sizeof *job);
    void *state = calloc(1, type->state_bytes);
    if (!job || !state || !queue_reserve(&account->awaiting_memory.jobs, account->jobs + 1) ||
        !workers_reserve(&pipeline->workers, account, account->jobs + 1) ||
        (timeout_ms && !(job->timeout = timer_start(request->client->all->loop,
                                                    (uint64_t)timeout_ms, 0, on_timeout, job)))) {
        free(job);
        free(state);
        budget_give(counted_in, own_bytes(type));
        error_no_host_memory(err);
        return NULL;
    }
    job->pipeline = pipeline;
    job->persistence = pipeline->persistence;
    job->catalog = job->persistence->catalog;
    job->engine = job->catalog->engine;
    job->settings = account->settings;
    job->inbox = &pipeline->inbox;
    job->handback = (struct task){.done = on_handback, .context = job};
    job->account = account;
    job->host_memory = &account->host_memory;
    job->counted_in = counted_in;
    job->type = type;
    job->method = request->method;
    job->request = request;
    job->state = state;
    const char *graph = param_string(request->params, "graph");
    strcpy(job->graph, graph ? graph : "");
    job->priority = (int)param_integer(request->params, "priority", 0);
    job->only_estimate = param_flag(request->params, "estimate");
    job->has_foreign_fds = request->fd_count && !rights_cover_daemon(request->caller);
    job->arrived_at = now_ms();
    TAILQ_INIT(&job->watchers);
    registry_add(&pipeline->registry, job);
    return job;
}

/* Answers an async request with its job's number, unless the job has already ended and answered
 * it. */
static void announce(struct registry *registry, uint64_t number)
{
    struct error gone;
    struct job *job = registry_find(registry, number, &gone);
    if (job) {
        job->is_kept = true;
        request_send_result(job->request, (struct result){.value = report_summary(job)});
    }
}

static bool check_not_draining(const struct pipeline *pipeline, struct error *err)
{
    struct engine *engine = pipeline->workers.engine;
    if (!pipeline->is_draining)
        return true;
    if (!engine->ops->healthy(engine))
        return error_set(
            err, ERR_DEVICE_FAULT,
            "the device has failed, and the daemon is shutting down; retry once it has restarted");
    return error_set(err, ERR_BUSY,
                     "the daemon is draining: it is shutting down once its jobs have ended, and "
                     "takes no new ones");
}

void pipeline_submit(struct pipeline *pipeline, struct request *request,
                     const struct job_type *type)
{
    bool async = param_flag(request->params, "async") && !param_flag(request->params, "estimate");
    struct error err;
    int64_t priority = param_integer(request->params, "priority", 0);
    struct job *job = NULL;
    if (check_not_draining(pipeline, &err) && quota_check_job(request->caller, priority, &err))
        job = new_job(pipeline, request, type, &err);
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
    request_enter_order(request, begin, job);
    if (async)
        announce(&pipeline->registry, number);
}

bool pipeline_open(struct pipeline *pipeline, struct persistence *persistence,
                   struct accounts *accounts, struct counters *counters, bool is_shared,
                   struct error *err)
{
    struct catalog *catalog = persistence->catalog;
    struct engine *engine = catalog->engine;
    uint64_t workers = accounts->settings->workers;
    *pipeline = (struct pipeline){.persistence = persistence, .counters = counters};
    registry_init(&pipeline->registry, accounts, counters);
    write_queue_init(&pipeline->write_queue, catalog->cleanup, on_turn);
    if (!inbox_open(&pipeline->inbox, catalog->cleanup->loop, err))
        return false;
    uv_idle_init(catalog->cleanup->loop, &pipeline->spin);
    pipeline->spin.data = pipeline;
    if (!workers_start(&pipeline->workers, engine, workers ? (int)workers : engine->default_streams,
                       err) ||
        !admission_open(&pipeline->admission, catalog, accounts->host_memory, &pipeline->registry,
                        advance, err) ||
        !(pipeline->log = job_log_open(err))) {
        pipeline_close(pipeline);
        return false;
    }
    pipeline->admission.stream_bytes = engine->ops->memory(engine).used;
    pipeline->admission.is_shared = is_shared;
    return true;
}

void pipeline_close(struct pipeline *pipeline)
{
    admission_close(&pipeline->admission);
    workers_stop(&pipeline->workers);
    inbox_close(&pipeline->inbox);
    uv_close((uv_handle_t *)&pipeline->spin, NULL);
    registry_clear(&pipeline->registry);
    job_log_close(pipeline->log);
}
