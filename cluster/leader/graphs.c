#include "cluster/leader/graphs.h"

#include "cluster/leader/call.h"
#include "cluster/leader/remote_indexes.h"
#include "cluster/payload.h"

static void begin_making(struct call *call, struct stream *stream, struct command *command)
{
    command->made = leader_next_number(leader_of(stream->engine));
    call_begin(call, line_of(stream), command);
}

static void free_own(struct member *member, uint64_t number, struct graph *graph)
{
    remote_indexes_forget(graph);
    replicas_free(&member->replicas, member->engine, number);
}

/* `graph` is what rank 0 made, or NULL. */
static struct graph *end_making(struct call *call, uint64_t number, struct graph *graph,
                                struct error *err)
{
    struct member *member = call->collective.member;
    bool is_kept = replicas_add(&member->replicas, member->engine, number, graph, err);
    call->fingerprint = is_kept ? graph_fingerprint(graph) : 0;
    struct leader *leader = leader_of(call->line->base.engine);
    struct command address; /* An update may hand indexes on, which must be able to go. */
    if (call_end(call, is_kept, err) &&
        (call->is_unanimous ||
         error_set(err, ERR_CONFLICT, "the ranks made different graphs of the same input")) &&
        remote_indexes_address(leader, graph, &address, err)) {
        remote_indexes_note(leader, graph, call->indexes_bytes);
        return graph;
    }
    if (is_kept)
        free_own(member, number, graph);
    call_to_free(call->line, &(struct command){.kind = CALL_FREE_GRAPH, .graph = number});
    return NULL;
}

struct graph *leader_build(struct stream *stream, const struct edge_list *edges, struct error *err)
{
    struct command command = {.kind = CALL_BUILD, .edges = *edges};
    struct call call;
    begin_making(&call, stream, &command);
    struct graph *graph =
        payload_ship_edges(NULL, &call.collective, &command.edges, err)
            ? stream->engine->wrapped->ops->build(inner_stream(stream), edges, err)
            : NULL;
    return end_making(&call, command.made, graph, err);
}

struct graph *leader_generate(struct stream *stream, const struct generator *generator,
                              struct error *err)
{
    struct command command = {.kind = CALL_GENERATE, .generator = *generator};
    struct call call;
    begin_making(&call, stream, &command);
    struct graph *graph =
        stream->engine->wrapped->ops->generate(inner_stream(stream), generator, err);
    return end_making(&call, command.made, graph, err);
}

struct graph *leader_from_image(struct stream *stream, const struct graph_image *image,
                                struct error *err)
{
    struct command command = {
        .kind = CALL_FROM_IMAGE,
        .image = {.vertices = image->vertices, .directed = image->directed, .arcs = image->arcs}};
    struct call call;
    begin_making(&call, stream, &command);
    struct graph *graph =
        payload_ship_image(NULL, &call.collective, image, err)
            ? stream->engine->wrapped->ops->from_image(inner_stream(stream), image, err)
            : NULL;
    return end_making(&call, command.made, graph, err);
}

struct graph *leader_update(struct stream *stream, struct graph *graph, struct update_job *job,
                            struct error *err)
{
    struct leader *leader = leader_of(stream->engine);
    struct command command = {.kind = CALL_UPDATE, .update = *job};
    command.update.counts_triangles = false; /* Rank 0 does. */
    if (!remote_indexes_address(leader, graph, &command, err))
        return NULL;
    struct call call;
    begin_making(&call, stream, &command);
    struct graph *next = NULL;
    if (payload_ship_edges(NULL, &call.collective, &command.update.deletes, err) &&
        payload_ship_edges(NULL, &call.collective, &command.update.inserts, err))
        next = stream->engine->wrapped->ops->update(inner_stream(stream), graph, job, err);
    next = end_making(&call, command.made, next, err);
    if (!next && err->kind == ERR_OUT_OF_MEMORY && call.needed_bytes > job->needed_bytes)
        job->needed_bytes = call.needed_bytes;
    return next;
}

void leader_graph_free(struct engine *engine, struct graph *graph)
{
    struct leader *leader = leader_of(engine);
    uint64_t number = replicas_number_of(&leader->member->replicas, graph);
    free_own(leader->member, number, graph);
    call_on_control_line(leader, &(struct command){.kind = CALL_FREE_GRAPH, .graph = number});
}
