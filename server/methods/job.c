#include "server/jobs/report.h"
#include "server/jobs/watch.h"
#include "server/methods/handlers.h"
#include "server/server.h"

/* Refuses the request if there is none. */
static struct job *named_job(struct request *request)
{
    struct error err;
    struct job *job = registry_find(&request->server->pipeline.registry,
                                    (uint64_t)param_integer(request->params, "job", 0), &err);
    if (!job)
        request_refuse(request, &err);
    return job;
}

void handle_job_list(struct request *request)
{
    const struct registry *registry = &request->server->pipeline.registry;
    json_t *jobs = json_array();
    const struct job *job;
    TAILQ_FOREACH (job, &registry->kept, registry_link)
        json_array_append_new(jobs, report_summary(job));
    TAILQ_FOREACH (job, &registry->unfinished, registry_link)
        json_array_append_new(jobs, report_summary(job));
    request_answer(request, json_pack("{so}", "jobs", jobs));
}

void handle_job_status(struct request *request)
{
    struct job *job = named_job(request);
    if (job) {
        request_send_result(request, report_status(job));
        request_free(request);
    }
}

void handle_job_wait(struct request *request)
{
    struct job *job = named_job(request);
    if (job)
        watch_until_end(job, request);
}

void handle_job_cancel(struct request *request)
{
    struct job *job = named_job(request);
    if (!job)
        return;
    watch_until_end(job, request);
    if (job->stage != STAGE_ENDED)
        pipeline_stop(job, ERR_CANCELLED);
}
