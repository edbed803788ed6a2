#include "server/jobs/report.h"
#include "server/jobs/watch.h"
#include "server/methods/handlers.h"
#include "server/rpc/roster.h"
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

static json_t *describe_job(const void *facts)
{
    return report_describe(facts);
}

void handle_job_list(struct request *request)
{
    static const struct roster_type type = {"jobs", sizeof(struct job_facts), describe_job};
    const struct registry *registry = &request->server->pipeline.registry;
    struct job_facts *jobs = roster_new(request, &type,
                                        registry->kept_count + registry->unfinished_count),
                     *next = jobs;
    if (!jobs)
        return;
    const struct job *job;
    TAILQ_FOREACH (job, &registry->kept, registry_link)
        report_facts(job, next++);
    TAILQ_FOREACH (job, &registry->unfinished, registry_link)
        report_facts(job, next++);
    roster_answer(jobs);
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
