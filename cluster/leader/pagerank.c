#include "cluster/leader/call.h"
#include "cluster/leader/opening.h"
#include "cluster/leader/shared_ops.h"

static struct pagerank_query for_rank(const struct engine *engine, struct pagerank_query query,
                                      uint32_t rank)
{
    query.partition = (struct partition){rank, engine->cluster->ranks};
    return query;
}

uint64_t leader_pagerank_bytes(struct engine *engine, struct graph *graph,
                               const struct pagerank_query *query)
{
    struct engine *own = engine->wrapped;
    uint64_t most = own->ops->pagerank_bytes(own, graph, query);
    if (!job_is_worth_sharing(engine, graph, TASK_PAGERANK))
        return most;
    for (uint32_t rank = 0; rank < engine->cluster->ranks; rank++) {
        struct pagerank_query shared = for_rank(engine, *query, rank);
        uint64_t part = own->ops->pagerank_bytes(own, graph, &shared);
        most = part > most ? part : most;
    }
    return most;
}

struct pagerank_run *leader_pagerank_prepare(struct stream *stream, struct graph *graph,
                                             const struct pagerank_query *query, struct error *err)
{
    struct task_query shared = {TASK_PAGERANK, .pagerank = for_rank(stream->engine, *query, 0)};
    struct shared_job *job = job_new(stream, graph, shared, err);
    if (!job)
        return NULL;
    if (!job_prepare(job, stream, (struct task_query){TASK_PAGERANK, .pagerank = *query}, err)) {
        job_free(job, stream);
        return NULL;
    }
    job->pagerank = *job->task.pagerank;
    return &job->pagerank;
}

static bool iterate_together(struct shared_job *job, struct stream *stream, struct error *err)
{
    struct call call;
    call_begin(&call, line_of(stream), &(struct order){.kind = CALL_ITERATE, .job = job->number});
    return call_end(&call, meeting_iterate(&call.meeting, &job->task, inner_stream(stream), err),
                    err);
}

bool leader_pagerank_run(struct stream *stream, struct pagerank_run *run, struct error *err)
{
    struct shared_job *job = (struct shared_job *)run;
    struct pagerank_run *own = job->task.pagerank;
    bool ok = job->has_followers
                  ? iterate_together(job, stream, err)
                  : stream->engine->wrapped->ops->pagerank_run(inner_stream(stream), own, err);
    *run = *own;
    return ok;
}

bool leader_pagerank_rows(struct stream *stream, struct pagerank_run *run,
                          struct pagerank_rows *rows, struct error *err)
{
    return stream->engine->wrapped->ops->pagerank_rows(
        inner_stream(stream), ((struct shared_job *)run)->task.pagerank, rows, err);
}

void leader_pagerank_free(struct stream *stream, struct pagerank_run *run)
{
    job_free((struct shared_job *)run, stream);
}
