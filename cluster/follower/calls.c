#include "cluster/follower/calls.h"

#include "cluster/follower/jobs.h"

static struct graph *graph_of(struct member *member, const struct order *order)
{
    return replicas_use(&member->replicas, member->engine, order->graph, order->forms_serial);
}

/* Rank 0's allowance may leave out a form that only it has. There is as much more room here. */
static struct graph *update(struct lane *lane, struct graph *graph, struct update_job *job,
                            struct verdict *verdict)
{
    uint64_t least = lane->engine->ops->update_bytes(lane->engine, graph, job).least;
    if (job->allowed_bytes < least)
        job->allowed_bytes = least;
    struct graph *next = lane->engine->ops->update(lane, graph, job, &verdict->err);
    verdict->needed_bytes = job->needed_bytes;
    return next;
}

static struct graph *make(struct lane *lane, struct meeting *meeting, struct order *order,
                          struct cargo *cargo, struct verdict *verdict)
{
    const struct engine_ops *ops = lane->engine->ops;
    struct error *err = &verdict->err;
    switch (order->kind) {
    case CALL_BUILD:
        return cargo_ship_edges(cargo, meeting, &order->edges, err)
                   ? ops->build(lane, &order->edges, err)
                   : NULL;
    case CALL_GENERATE:
        return ops->generate(lane, &order->generator, err);
    case CALL_RESTORE:
        return cargo_ship_image(cargo, meeting, &order->image, err)
                   ? ops->restore(lane, cargo->image, err)
                   : NULL;
    default:
        return cargo_ship_edges(cargo, meeting, &order->update.deletes, err) &&
                       cargo_ship_edges(cargo, meeting, &order->update.inserts, err)
                   ? update(lane, graph_of(meeting->member, order), &order->update, verdict)
                   : NULL;
    }
}

static bool make_replica(struct lane *lane, struct meeting *meeting, struct order *order,
                         struct verdict *verdict)
{
    struct cargo cargo = {0};
    struct graph *graph = make(lane, meeting, order, &cargo, verdict);
    cargo_free(&cargo);
    if (graph) {
        verdict->evidence = graph_evidence(graph);
        verdict->forms_bytes = forms_bytes(&graph->forms);
    }
    return replicas_add(&meeting->member->replicas, lane->engine, order->made, graph,
                        &verdict->err);
}

static bool open_job(struct mirror *mirror, struct meeting *meeting, struct order *order,
                     struct verdict *verdict)
{
    struct graph *graph = graph_of(meeting->member, order);
    bool ok = jobs_open(mirror, meeting, order, graph, verdict);
    verdict->forms_bytes = forms_bytes(&graph->forms);
    return ok;
}

static bool work_together(struct mirror *mirror, struct meeting *meeting, const struct order *order,
                          struct error *err)
{
    struct followed_job *job = jobs_acquire(mirror->follower, order->job);
    bool ok = order->kind == CALL_ITERATE ? meeting_iterate(meeting, &job->task, mirror->lane, err)
                                          : meeting_merge(meeting, &job->task, mirror->lane, err);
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
    case CALL_DROP_FORMS:
        replicas_drop_forms(&member->replicas, member->engine, order->graph, order->forms_serial);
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
        return make_replica(mirror->lane, meeting, order, verdict);
    }
}

void calls_obey(struct mirror *mirror, struct order *order, struct verdict *verdict)
{
    struct meeting meeting =
        meeting_on(mirror->follower->member, mirror->channel, &mirror->control);
    verdict->has_failed = !obey(mirror, &meeting, order, verdict) && !meeting.was_let_down;
}
