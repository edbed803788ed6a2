#include "cluster/leader/job.h"

#include "cluster/leader/call.h"

#include <stdlib.h>

struct shared_job *job_new(struct stream *stream, struct graph *graph, struct task_query query,
                           struct error *err)
{
    struct leader *leader = leader_of(stream->engine);
    struct shared_job *job =
        calloc(1, sizeof *job + leader_ranks(leader) * sizeof *job->owed_credits);
    if (!job) {
        error_no_host_memory(err);
        return NULL;
    }
    job->leader = leader;
    job->graph = graph;
    job->task.query = query;
    job->number = leader_next_number(leader);
    pthread_cond_init(&job->has_news, NULL);
    STAILQ_INIT(&job->rows);
    return job;
}

void job_enrol_followers(struct shared_job *job)
{
    job->has_followers = true;
    pthread_mutex_lock(&job->leader->lock);
    LIST_INSERT_HEAD(&job->leader->jobs, job, link);
    pthread_mutex_unlock(&job->leader->lock);
}

void job_dismiss_followers(struct shared_job *job, struct stream *stream)
{
    struct leader *leader = job->leader;
    pthread_mutex_lock(&leader->lock);
    LIST_REMOVE(job, link);
    pthread_mutex_unlock(&leader->lock);
    job->has_followers = false;
    call_to_free(line_of(stream), &(struct order){.kind = CALL_CLOSE_JOB, .job = job->number});
    for (struct parcel *parcel; (parcel = STAILQ_FIRST(&job->rows));) {
        STAILQ_REMOVE_HEAD(&job->rows, link);
        free(parcel);
    }
}

void job_free(struct shared_job *job, struct stream *stream)
{
    task_free(&job->task, inner_stream(stream));
    if (job->has_followers)
        job_dismiss_followers(job, stream);
    budget_give(job->leader->member->host_memory, job->reserved_bytes);
    dealer_close(&job->dealer);
    pthread_cond_destroy(&job->has_news);
    free(job);
}

void job_totals(const struct shared_job *job, struct totals *totals)
{
    task_totals(&job->task, totals);
    totals_add(totals, &job->of_followers);
}
