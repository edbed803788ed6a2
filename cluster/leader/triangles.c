#include "cluster/leader/call.h"
#include "cluster/leader/dealing.h"
#include "cluster/leader/opening.h"
#include "cluster/leader/shared_ops.h"

static struct triangle_query as_shared(struct triangle_query query)
{
    query.is_distributed = true;
    return query;
}

uint64_t leader_triangles_bytes(struct engine *engine, struct graph *graph,
                                const struct triangle_query *query)
{
    struct engine *own = engine->wrapped;
    uint64_t whole = own->ops->triangles_bytes(own, graph, query);
    if (!job_is_worth_sharing(engine, graph, TASK_TRIANGLES))
        return whole;
    struct triangle_query shared = as_shared(*query);
    uint64_t part = own->ops->triangles_bytes(own, graph, &shared);
    return part > whole ? part : whole;
}

struct triangle_run *leader_triangles_prepare(struct stream *stream, struct graph *graph,
                                              const struct triangle_query *query, struct error *err)
{
    struct shared_job *job = job_new(
        stream, graph, (struct task_query){TASK_TRIANGLES, .triangles = as_shared(*query)}, err);
    if (!job)
        return NULL;
    if (!job_prepare(job, stream, (struct task_query){TASK_TRIANGLES, .triangles = *query}, err)) {
        job_free(job, stream);
        return NULL;
    }
    job->triangles = *job->task.triangles;
    if (job->has_followers && !job->triangles.units)
        job->triangles.units = 1; /* So that it gets a slice in which to finish. */
    return &job->triangles;
}

static bool merge_tables(struct shared_job *job, struct stream *stream, struct error *err)
{
    struct call call;
    call_begin(&call, line_of(stream), &(struct order){.kind = CALL_MERGE, .job = job->number});
    return call_end(&call, meeting_merge(&call.meeting, &job->task, inner_stream(stream), err),
                    err);
}

static bool finish(struct shared_job *job, struct stream *stream, struct error *err)
{
    struct totals totals;
    job_totals(job, &totals);
    if (job->triangles.query.per != PER_GRAPH && !merge_tables(job, stream, err))
        return false;
    job->triangles.triangles = job->task.triangles->triangles = totals.subgraphs.words[0];
    return true;
}

bool leader_triangles_run(struct stream *stream, struct triangle_run *run, uint64_t *next,
                          uint64_t end, struct error *err)
{
    struct shared_job *job = (struct shared_job *)run;
    if (!job->has_followers) {
        struct triangle_run *own = job->task.triangles;
        bool ok =
            stream->engine->wrapped->ops->triangles_run(inner_stream(stream), own, next, end, err);
        run->triangles = own->triangles;
        return ok;
    }
    struct dealt dealt;
    if (!dealing_take_turn(job, stream, NULL, &dealt, err) ||
        (dealt.is_finished && !finish(job, stream, err)))
        return false;
    uint64_t done = (uint64_t)(dealt.progress * (double)end);
    if (dealt.is_finished || (done > *next && done < end))
        *next = dealt.is_finished ? end : done;
    return true;
}

bool leader_triangles_rows(struct stream *stream, struct triangle_run *run,
                           struct triangle_rows *rows, struct error *err)
{
    return stream->engine->wrapped->ops->triangles_rows(
        inner_stream(stream), ((struct shared_job *)run)->task.triangles, rows, err);
}

void leader_triangles_free(struct stream *stream, struct triangle_run *run)
{
    job_free((struct shared_job *)run, stream);
}
