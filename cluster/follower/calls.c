#include "cluster/follower/calls.h"

#include "cluster/follower/jobs.h"

static struct graph *graph_of(struct member *member, const struct order *order)
{
    return replicas_use(&member->replicas, member->engine, order->graph, order->indexes_serial);
}

/* Rank 0's allowance may leave out an index that only it has. There is as much more room here. */
static struct graph *update(struct stream *stream, struct graph *graph, struct update_job *job,
                            struct verdict *verdict)
{
    uint64_t least = stream->engine->ops->update_bytes(stream->engine, graph, job).least;
    if (job->allowed_bytes < least)
        job->allowed_bytes = least;
    struct graph *next = stream->engine->ops->update(stream, graph, job, &verdict->err);
    verdict->needed_bytes = job->needed_bytes;
    return next;
}

static struct graph *make(struct stream *stream, struct meeting *meeting, struct order *order,
                          struct cargo *cargo, struct verdict *verdict)
{
    const struct engine_ops *ops = stream->engine->ops;
    struct error *err = &verdict->err;
    switch (order->kind) {
    case CALL_BUILD:
        return cargo_ship_edges(cargo, meeting, &order->edges, err)
                   ? ops->build(stream, &order->edges, err)
                   : NULL;
    case CALL_GENERATE:
        return ops->generate(stream, &order->generator, err);
    case CALL_RESTORE:
        return cargo_ship_image(cargo, meeting, &order->image, err)
                   ? ops->restore(stream, cargo->image, err)
                   : NULL;
    default:
        return cargo_ship_edges(cargo, meeting, &order->update.deletes, err) &&
                       cargo_ship_edges(cargo, meeting, &order->update.inserts, err)
                   ? update(stream, graph_of(meeting->member, order), &order->update, verdict)
                   : NULL;
    }
}

static bool make_replica(struct stream *stream, struct meeting *meeting, struct order *order,
                         struct verdict *verdict)
{
    struct cargo cargo = {0};
    struct graph *graph = make(stream, meeting, order, &cargo, verdict);
    cargo_free(&cargo);
    if (graph) {
        verdict->evidence = graph_evidence(graph);
        verdict->indexes_bytes = indexes_bytes(&graph->indexes);
    }
    return replicas_add(&meeting->member->replicas, stream->engine, order->made, graph,
                        &verdict->err);
}

static bool open_job(struct mirror *mirror, struct meeting *meeting, struct order *order,
                     struct verdict *verdict)
{
    struct graph *graph = graph_of(meeting->member, order);
    bool ok = jobs_open(mirror, meeting, order, graph, verdict);
    verdict->indexes_bytes = indexes_bytes(&graph->indexes);
    return ok;
}

static bool work_together(struct mirror *mirror, struct meeting *meeting, const struct order *order,
                          struct error *err)
{
    struct followed_job *job = jobs_acquire(mirror->follower, order->job);
    bool ok = meeting_work(meeting, order->kind, mirror->stream, job->run, err);
    jobs_release(mirror->follower, job);
    return ok;
}

static bool obey(struct mirror *mirror, struct meeting *meeting, struct order *order,
                 struct verdict *verdict)
{
    struct member *member = meeting->member;
    switch (order->kind) {
    case CALL_FREE_GRAPH:
        replicas_free(&member->replicas, member->engine, order->graph);
        return true;
    case CALL_DROP_INDEXES:
        replicas_drop_indexes(&member->replicas, member->engine, order->graph,
                              order->indexes_serial);
        return true;
    case CALL_OPEN_JOB:
        return open_job(mirror, meeting, order, verdict);
    case CALL_ITERATE:
    case CALL_MERGE:
        return work_together(mirror, meeting, order, &verdict->err);
    case CALL_CLOSE_JOB:
        jobs_close(mirror, order->job);
        return true;
    default:
        return make_replica(mirror->stream, meeting, order, verdict);
    }
}

void calls_obey(struct mirror *mirror, struct order *order, struct verdict *verdict)
{
    struct meeting meeting =
        meeting_on(mirror->follower->member, mirror->channel, &mirror->control);
    verdict->has_failed = !obey(mirror, &meeting, order, verdict) && !meeting.was_let_down;
}
