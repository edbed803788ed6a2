#include "server/jobs/report.h"

#include "server/server.h"

static double elapsed_ms(const struct job *job)
{
    return (job->stage == STAGE_ENDED ? job->ended_at : now_ms()) - job->arrived_at;
}

/* The parts add up to the job's whole time. */
static json_t *timing(const struct job *job)
{
    const struct control *control = &job->control;
    double queued_ms = elapsed_ms(job) - job->read_ms - job->engine_ms - job->write_ms;
    double run_ms = job->engine_ms - job->plan_ms - control->prepare_ms - control->transfer_ms;
    return json_pack("{so so so so so* so* so*}", "queued_ms", reply_milliseconds(queued_ms),
                     "transfer_ms", reply_milliseconds(control->transfer_ms), "prepare_ms",
                     reply_milliseconds(control->prepare_ms), "run_ms", reply_milliseconds(run_ms),
                     "read_ms", job->reads ? reply_milliseconds(job->read_ms) : NULL, "plan_ms",
                     job->type->plan ? reply_milliseconds(job->plan_ms) : NULL, "write_ms",
                     job->writes ? reply_milliseconds(job->write_ms) : NULL);
}

json_t *report_complete_result(const struct job *job, json_t *result)
{
    json_object_set_new(result, "engine", json_string(job->server->engine->name));
    if (job->version)
        json_object_set_new(result, "version", reply_count(job->version->number));
    json_object_set_new(result, "timing", timing(job));
    return result;
}

static const char *state_name(const struct job *job)
{
    if (job->stage != STAGE_ENDED)
        return job->has_started && job->stage != STAGE_ADMISSION ? "running" : "queued";
    if (!job->failed)
        return "done";
    return job->err.kind == ERR_CANCELLED ? "cancelled" : "failed";
}

json_t *report_progress(const struct job *job)
{
    struct progress now = control_progress(&job->control);
    double fraction = now.total ? (double)now.done / (double)now.total : 0;
    if (job->stage == STAGE_ENDED && !job->failed) {
        now = (struct progress){"done", now.total, now.total};
        fraction = 1;
    } else if (job->stage == STAGE_ADMISSION) {
        now = (struct progress){"waiting for memory", 0, 0};
        fraction = 0;
    }
    return json_pack("{ss so so sf}", "phase", now.phase ? now.phase : state_name(job), "done",
                     reply_count(now.done), "total", reply_count(now.total), "fraction", fraction);
}

json_t *report_summary(const struct job *job)
{
    bool has_failed = job->stage == STAGE_ENDED && job->failed;
    return json_pack("{so ss ss ss si so so so*}", "job", reply_count(job->number), "method",
                     job->method->name, "graph", job->graph, "state", state_name(job), "priority",
                     job->priority, "elapsed_ms", reply_milliseconds(elapsed_ms(job)), "progress",
                     report_progress(job), "error",
                     has_failed ? reply_error_object(reply_code(&job->err), &job->err) : NULL);
}

struct result report_status(const struct job *job)
{
    json_t *status = report_summary(job);
    if (job->stage != STAGE_ENDED || job->failed)
        return (struct result){.value = status};
    if (json_object_set(status, "result", job->result) != 0) {
        json_decref(status);
        return (struct result){0};
    }
    return (struct result){.value = status, .rows = job->rows, .depth = 1};
}
