#include "server/access/quota.h"
#include "server/access/rights.h"
#include "server/jobs/report.h"
#include "server/jobs/watch.h"
#include "server/methods/handlers.h"
#include "server/rpc/client.h"
#include "server/rpc/list_reply.h"
#include "server/service/server.h"

#include <inttypes.h>

/* Refuses the request if there is none, or it is another user's. */
static struct job *named_job(struct request *request)
{
    struct error err;
    struct job *job = registry_find(&request->server->pipeline.registry,
                                    (uint64_t)param_integer(request->params, "job", 0), &err);
    if (job && rights_act_for(request->client, job->account->uid))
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
static size_t copy_visible(const struct job_list *list, const struct client *client,
                           struct job_facts *facts)
{
    size_t count = 0;
    const struct job *job;
    TAILQ_FOREACH (job, list, registry_link)
        if (rights_act_for(client, job->account->uid))
            report_facts(job, &facts[count++]);
    return count;
}

void handle_job_list(struct request *request)
{
    static const struct list_reply_type type = {"jobs", sizeof(struct job_facts), describe_job};
    const struct registry *registry = &request->server->pipeline.registry;
    const struct account *own = request->client->account;
    struct job_facts *jobs = list_reply_new(request, &type,
                                            rights_administer(request->client)
                                                ? registry->kept_count + registry->unfinished_count
                                                : own->kept_results + own->jobs);
    if (!jobs)
        return;
    size_t count = copy_visible(&registry->kept, request->client, jobs);
    count += copy_visible(&registry->unfinished, request->client, jobs + count);
    list_reply_send(jobs, count);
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
    struct error err;
    if (job && job->stage != STAGE_ENDED && !quota_check_wait(request->client, &err))
        request_refuse(request, &err);
    else if (job)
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
