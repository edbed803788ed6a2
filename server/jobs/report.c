#include "server/jobs/report.h"

#include <string.h>

static double elapsed_ms(const struct job *job)
{
    return (job->stage == STAGE_ENDED ? job->ended_at : now_ms()) - job->arrived_at;
}

double report_queued_ms(const struct job *job)
{
    return elapsed_ms(job) - job->read_ms - job->engine_ms - job->store_ms - job->write_ms;
}

/* The parts add up to the job's whole time. */
static json_t *timing(const struct job *job)
{
    const struct control *control = &job->control;
    double queued_ms = report_queued_ms(job);
    double run_ms = job->engine_ms - job->plan_ms - control->prepare_ms - control->transfer_ms;
    return json_pack("{so so so so so* so* so* so*}", "queued_ms", reply_milliseconds(queued_ms),
                     "transfer_ms", reply_milliseconds(control->transfer_ms), "prepare_ms",
                     reply_milliseconds(control->prepare_ms), "run_ms", reply_milliseconds(run_ms),
                     "read_ms", job->reads ? reply_milliseconds(job->read_ms) : NULL, "plan_ms",
                     job->type->plan ? reply_milliseconds(job->plan_ms) : NULL, "write_ms",
                     job->writes ? reply_milliseconds(job->write_ms) : NULL, "store_ms",
                     job->store_ms > 0 ? reply_milliseconds(job->store_ms) : NULL);
}

json_t *report_complete_result(const struct job *job, json_t *result)
{
    if (job->escaped_cells)
        json_object_set_new(result, "escaped_cells", reply_count(job->escaped_cells));
    json_object_set_new(result, "engine", json_string(job->engine->name));
    if (job->version)
        json_object_set_new(result, "version", reply_count(job->version->number));
    json_object_set_new(result, "timing", timing(job));
    return result;
}

void report_kept_file(json_t *result, uint64_t snapshot)
{
    if (snapshot)
        json_object_set_new(result, "kept_file",
                            json_string(file_name(snapshot, FILE_SNAPSHOT).text));
}

static const char *state_name(const struct job *job)
{
    if (job->stage != STAGE_ENDED)
        return job->has_started && job->stage != STAGE_TURN && job->stage != STAGE_ADMISSION
                   ? "running"
                   : "queued";
    if (!job->failed)
        return "done";
    return job->err.kind == ERR_CANCELLED ? "cancelled" : "failed";
}

static bool is_done(const struct job *job)
{
    return job->stage == STAGE_ENDED && !job->failed;
}

static struct progress progress_of(const struct job *job)
{
    struct progress now = control_progress(&job->control);
    if (is_done(job))
        return (struct progress){"done", now.total, now.total};
    if (job->stage == STAGE_RESTORE)
        return (struct progress){"reading the stored graph", 0, 0};
    if (job->stage == STAGE_STORE || job->stage == STAGE_COMMIT)
        return (struct progress){"storing", 0, 0};
    if (job->stage == STAGE_TURN)
        return (struct progress){"waiting for another update", 0, 0};
    if (job->stage == STAGE_ADMISSION)
        return (struct progress){job->is_moving_graphs ? "moving graphs" : "waiting for memory", 0,
                                 0};
    if (!now.phase)
        now.phase = state_name(job);
    return now;
}

static json_t *describe_progress(struct progress now, bool done)
{
    double fraction = now.total ? (double)now.done / (double)now.total : done;
    return json_pack("{ss so so sf}", "phase", now.phase, "done", reply_count(now.done), "total",
                     reply_count(now.total), "fraction", fraction);
}

json_t *report_progress(const struct job *job)
{
    return describe_progress(progress_of(job), is_done(job));
}

void report_facts(const struct job *job, struct job_facts *facts)
{
    facts->number = job->number;
    facts->method = job->method->name;
    facts->state = state_name(job);
    facts->owner = job->account->uid;
    facts->priority = job->priority;
    facts->elapsed_ms = elapsed_ms(job);
    facts->progress = progress_of(job);
    facts->is_done = is_done(job);
    facts->has_failed = job->stage == STAGE_ENDED && job->failed;
    strcpy(facts->graph, job->graph);
    if (facts->has_failed)
        facts->err = job->err;
}

json_t *report_describe(const struct job_facts *facts)
{
    const struct error *err = &facts->err;
    return json_pack("{so ss ss? ss sI si so so so*}", "job", reply_count(facts->number), "method",
                     facts->method, "graph", facts->graph[0] ? facts->graph : NULL, "state",
                     facts->state, "owner", (json_int_t)facts->owner, "priority", facts->priority,
                     "elapsed_ms", reply_milliseconds(facts->elapsed_ms), "progress",
                     describe_progress(facts->progress, facts->is_done), "error",
                     facts->has_failed ? reply_error_object(reply_code(err), err) : NULL);
}

json_t *report_summary(const struct job *job)
{
    struct job_facts facts;
    report_facts(job, &facts);
    return report_describe(&facts);
}

json_t *report_error(const struct job *job)
{
    json_t *error = reply_error_object(reply_code(&job->err), &job->err);
    if (job->faulty_node)
        json_object_set(json_object_get(error, "data"), "node", job->faulty_node);
    return error;
}

struct result report_status(const struct job *job)
{
    json_t *status = report_summary(job);
    if (job->stage == STAGE_ENDED && job->failed)
        json_object_set_new(status, "error", report_error(job));
    if (job->stage != STAGE_ENDED || job->failed)
        return (struct result){.value = status};
    if (json_object_set(status, "result", job->result) != 0) {
        json_decref(status);
        return (struct result){0};
    }
    return (struct result){.value = status, .rows = job->rows, .depth = 1};
}
