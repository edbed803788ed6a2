#include "server/access/quota.h"
#include "server/access/rights.h"
#include "server/jobs/report.h"
#include "server/jobs/watch.h"
#include "server/methods/handlers.h"
#include "server/rpc/list_reply.h"
#include "server/service/server.h"

#include <inttypes.h>

/* Refuses the request if there is none, or it is another user's. */
static struct job *named_job(struct server *server, struct request *request)
{
    struct error err;
    struct job *job = registry_find(&server->pipeline.registry,
                                    (uint64_t)param_integer(request->params, "job", 0), &err);
    if (job && rights_act_for(request->caller, job->account))
        return job;
    if (job)
        error_set(&err, ERR_DENIED, "job %" PRIu64 " is another user's; job.list shows yours",
                  job->number);
    request_refuse(request, &err);
    return NULL;
}

static json_t *describe_job(const void *facts)
{
    return report_describe(facts);
}

/* Returns how many there were. */
static size_t copy_visible(const struct job_list *list, const struct caller *caller,
                           struct job_facts *facts)
{
    size_t count = 0;
    const struct job *job;
    TAILQ_FOREACH (job, list, registry_link)
        if (rights_act_for(caller, job->account))
            report_facts(job, &facts[count++]);
    return count;
}

void handle_job_list(struct server *server, struct request *request)
{
    static const struct list_reply_type type = {"jobs", sizeof(struct job_facts), describe_job};
    const struct registry *registry = &server->pipeline.registry;
    const struct account *own = request->caller->account;
    struct job_facts *jobs = list_reply_new(request, &type,
                                            rights_administer(request->caller)
                                                ? registry->kept_count + registry->unfinished_count
                                                : own->kept_results + own->jobs);
    if (!jobs)
        return;
    size_t count = copy_visible(&registry->kept, request->caller, jobs);
    count += copy_visible(&registry->unfinished, request->caller, jobs + count);
    list_reply_send(jobs, count);
}

void handle_job_status(struct server *server, struct request *request)
{
    struct job *job = named_job(server, request);
    if (job) {
        request_send_result(request, report_status(job));
        request_free(request);
    }
}

void handle_job_wait(struct server *server, struct request *request)
{
    struct job *job = named_job(server, request);
    struct error err;
    if (job && job->stage != STAGE_ENDED && !quota_check_wait(request->caller->account, &err))
        request_refuse(request, &err);
    else if (job)
        watch_until_end(job, request);
}

void handle_job_cancel(struct server *server, struct request *request)
{
    struct job *job = named_job(server, request);
    if (!job)
        return;
    watch_until_end(job, request);
    if (job->stage != STAGE_ENDED)
        pipeline_stop(job, ERR_CANCELLED);
}
