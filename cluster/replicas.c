#include "cluster/replicas.h"

#include <stdlib.h>

bool replicas_add(struct replicas *replicas, struct engine *engine, uint64_t number,
                  struct graph *graph, struct error *err)
{
    if (!graph)
        return false;
    struct replica *replica = malloc(sizeof *replica);
    if (!replica) {
        engine->ops->graph_free(engine, graph);
        return error_no_host_memory(err);
    }
    *replica = (struct replica){.number = number, .graph = graph};
    pthread_mutex_lock(&replicas->lock);
    LIST_INSERT_HEAD(&replicas->list, replica, link);
    pthread_mutex_unlock(&replicas->lock);
    return true;
}

/* With the lock held. */
static struct replica *find(const struct replicas *replicas, uint64_t number)
{
    struct replica *replica = LIST_FIRST(&replicas->list);
    while (replica && replica->number != number)
        replica = LIST_NEXT(replica, link);
    return replica;
}

void replicas_free(struct replicas *replicas, struct engine *engine, uint64_t number)
{
    pthread_mutex_lock(&replicas->lock);
    struct replica *replica = find(replicas, number);
    if (replica)
        LIST_REMOVE(replica, link);
    pthread_mutex_unlock(&replicas->lock);
    if (replica)
        engine->ops->graph_free(engine, replica->graph);
    free(replica);
}

uint64_t replicas_number_of(struct replicas *replicas, const struct graph *graph)
{
    pthread_mutex_lock(&replicas->lock);
    const struct replica *replica = LIST_FIRST(&replicas->list);
    while (replica->graph != graph)
        replica = LIST_NEXT(replica, link);
    pthread_mutex_unlock(&replicas->lock);
    return replica->number;
}

/* Indexes without a serial came with the graph, and belong to the first serial that is heard of. */
struct graph *replicas_use(struct replicas *replicas, struct engine *engine, uint64_t number,
                           uint64_t serial)
{
    struct index *chain = NULL;
    pthread_mutex_lock(&replicas->lock);
    struct replica *replica = find(replicas, number);
    if (replica->indexes_serial && replica->indexes_serial != serial)
        indexes_detach(&replica->graph->indexes, &chain);
    replica->indexes_serial = serial;
    pthread_mutex_unlock(&replicas->lock);
    indexes_free_chain(chain, engine);
    return replica->graph;
}

void replicas_drop_indexes(struct replicas *replicas, struct engine *engine, uint64_t number,
                           uint64_t serial)
{
    struct index *chain = NULL;
    pthread_mutex_lock(&replicas->lock);
    struct replica *replica = find(replicas, number);
    if (replica && replica->indexes_serial <= serial)
        indexes_detach(&replica->graph->indexes, &chain);
    pthread_mutex_unlock(&replicas->lock);
    indexes_free_chain(chain, engine);
}
