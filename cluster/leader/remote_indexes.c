#include "cluster/leader/remote_indexes.h"

#include "cluster/leader/call.h"

#include <stdlib.h>

static const struct index_type remote_index = {.name = "on other ranks"};

struct remote_indexes {
    struct index base;
    struct leader *leader; /* NULL once the followers need not be told. */
    uint64_t graph, serial;
};

static struct remote_indexes *peek(const struct graph *graph)
{
    return (struct remote_indexes *)indexes_peek(&graph->indexes, &remote_index, 0);
}

static void free_everywhere(struct engine *engine, struct index *index)
{
    (void)engine;
    struct remote_indexes *indexes = (struct remote_indexes *)index;
    if (indexes->leader)
        call_on_control_line(indexes->leader, &(struct command){.kind = CALL_DROP_INDEXES,
                                                                .graph = indexes->graph,
                                                                .indexes_serial = indexes->serial});
    free(indexes);
}

bool remote_indexes_address(struct leader *leader, struct graph *graph, struct command *command,
                            struct error *err)
{
    if (!peek(graph)) {
        struct remote_indexes *fresh = malloc(sizeof *fresh);
        if (!fresh)
            return error_no_host_memory(err);
        *fresh = (struct remote_indexes){{.free = free_everywhere},
                                         leader,
                                         replicas_number_of(&leader->member->replicas, graph),
                                         leader_next_number(leader)};
        if (indexes_offer(&graph->indexes, &remote_index, 0, &fresh->base) != &fresh->base)
            free(fresh);
        if (!peek(graph))
            return error_no_host_memory(err);
    }
    command->graph = peek(graph)->graph;
    command->indexes_serial = peek(graph)->serial;
    return true;
}

void remote_indexes_note(struct leader *leader, struct graph *graph, uint64_t bytes)
{
    pthread_mutex_lock(&leader->lock);
    indexes_note_elsewhere(&graph->indexes, bytes);
    pthread_mutex_unlock(&leader->lock);
}

void remote_indexes_forget(struct graph *graph)
{
    if (peek(graph))
        peek(graph)->leader = NULL;
}
