/* The inside of `struct weights`, for the code that fills it in. */
#pragma once

#include "graph/edges.h"
#include "graph/overlay.h"
#include "graph/weights.h"

#include <pthread.h>

struct weights_table {
    struct weights weights;
    struct refcount refcount;
    struct overlay *by_edge; /* Held. Where it is one overlay, its values are `of_edge`. */
    long double total;
    bool was_ambiguous, was_both_ways; /* Whether REPEATS_AUTO had to decide, and what it found. */
    pthread_mutex_t lock; /* Guards the making of any other `of_edge`, which is counted memory. */
};

static inline struct weights_table *weights_table_of(struct weights *weights)
{
    return (struct weights_table *)weights;
}

/* Keys rise in the order of graph_edges(). An undirected edge must have its lower end first. */
static inline uint64_t weight_key(struct edge edge)
{
    return (uint64_t)edge.source << 32 | edge.target;
}

static inline struct edge edge_of_weight_key(uint64_t key)
{
    return (struct edge){(uint32_t)(key >> 32), (uint32_t)key};
}

/* Shares `by_edge`, which has `count` weights that add up to `total`. NULL on failure, as when that
 * is too much for a double. */
struct weights *weights_new(struct overlay *by_edge, uint64_t count, long double total,
                            struct budget *budget, struct error *err);
