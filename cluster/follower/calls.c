#include "cluster/follower/calls.h"

#include "cluster/follower/jobs.h"

static struct graph *graph_of(struct member *member, const struct command *command)
{
    return replicas_use(&member->replicas, member->engine, command->graph, command->indexes_serial);
}

/* Rank 0's allowance may leave out an index that only it has. There is as much more room here. */
static struct graph *update(struct stream *stream, struct graph *graph, struct update_job *job,
                            struct outcome *outcome)
{
    uint64_t least = stream->engine->ops->update_bytes(stream->engine, graph, job).least;
    if (job->allowed_bytes < least)
        job->allowed_bytes = least;
    struct graph *next = stream->engine->ops->update(stream, graph, job, &outcome->err);
    outcome->needed_bytes = job->needed_bytes;
    return next;
}

static struct graph *make(struct stream *stream, struct collective *collective,
                          struct command *command, struct payload *payload, struct outcome *outcome)
{
    const struct engine_ops *ops = stream->engine->ops;
    struct error *err = &outcome->err;
    switch (command->kind) {
    case CALL_BUILD:
        return payload_ship_edges(payload, collective, &command->edges, err)
                   ? ops->build(stream, &command->edges, err)
                   : NULL;
    case CALL_GENERATE:
        return ops->generate(stream, &command->generator, err);
    case CALL_FROM_IMAGE:
        return payload_ship_image(payload, collective, &command->image, err)
                   ? ops->from_image(stream, payload->image, err)
                   : NULL;
    default:
        return payload_ship_edges(payload, collective, &command->update.deletes, err) &&
                       payload_ship_edges(payload, collective, &command->update.inserts, err)
                   ? update(stream, graph_of(collective->member, command), &command->update,
                            outcome)
                   : NULL;
    }
}

static bool make_replica(struct stream *stream, struct collective *collective,
                         struct command *command, struct outcome *outcome)
{
    struct payload payload = {0};
    struct graph *graph = make(stream, collective, command, &payload, outcome);
    payload_free(&payload);
    if (graph) {
        outcome->fingerprint = graph_fingerprint(graph);
        outcome->indexes_bytes = indexes_bytes(&graph->indexes);
    }
    return replicas_add(&collective->member->replicas, stream->engine, command->made, graph,
                        &outcome->err);
}

static bool open_job(struct line_thread *line_thread, struct collective *collective,
                     struct command *command, struct outcome *outcome)
{
    struct graph *graph = graph_of(collective->member, command);
    bool ok = jobs_open(line_thread, collective, command, graph, outcome);
    outcome->indexes_bytes = indexes_bytes(&graph->indexes);
    return ok;
}

static bool work_together(struct line_thread *line_thread, struct collective *collective,
                          const struct command *command, struct error *err)
{
    struct followed_job *job = jobs_acquire(line_thread->follower, command->job);
    bool ok = collective_work(collective, command->kind, line_thread->stream, job->run, err);
    jobs_release(line_thread->follower, job);
    return ok;
}

static bool run_command(struct line_thread *line_thread, struct collective *collective,
                        struct command *command, struct outcome *outcome)
{
    struct member *member = collective->member;
    switch (command->kind) {
    case CALL_FREE_GRAPH:
        replicas_free(&member->replicas, member->engine, command->graph);
        return true;
    case CALL_DROP_INDEXES:
        replicas_drop_indexes(&member->replicas, member->engine, command->graph,
                              command->indexes_serial);
        return true;
    case CALL_OPEN_JOB:
        return open_job(line_thread, collective, command, outcome);
    case CALL_ITERATE:
    case CALL_MERGE:
        return work_together(line_thread, collective, command, &outcome->err);
    case CALL_CLOSE_JOB:
        jobs_close(line_thread, command->job);
        return true;
    default:
        return make_replica(line_thread->stream, collective, command, outcome);
    }
}

void calls_run(struct line_thread *line_thread, struct command *command, struct outcome *outcome)
{
    struct collective collective =
        collective_on(line_thread->follower->member, line_thread->channel, &line_thread->control);
    outcome->has_failed =
        !run_command(line_thread, &collective, command, outcome) && !collective.has_peer_failed;
}
