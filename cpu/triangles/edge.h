/* An edge of a dag, and the two lists that meet at it. */
#pragma once

#include "cpu/graph/csr.h"
#include "cpu/sort/offsets.h"

/* A target's list is fetched this many edges early, and its offset twice as many. */
enum { PREFETCH_EDGES = 8 };

struct dag_edge {
    uint32_t source, target;
    struct span before; /* The source's list up to the target: the only part that can match. */
    struct span below;  /* The target's list. */
};

static inline struct dag_edge edge_at(const struct csr *csr, uint32_t source, uint32_t position)
{
    const uint32_t *ids = csr->targets + csr->offsets[source];
    return (struct dag_edge){source, ids[position], {ids, position}, list_of(csr, ids[position])};
}

/* Goes through a range of edges in the order in which they are stored. */
struct edge_walk {
    const struct csr *csr;
    uint64_t next, end;
    uint32_t source;
};

static inline struct edge_walk walk_edges(const struct csr *csr, uint64_t begin, uint64_t end)
{
    return (struct edge_walk){csr, begin, end, list_holding(csr->offsets, csr->vertices, begin)};
}

/* False at the end of the range. */
static inline bool walk_next(struct edge_walk *walk, struct dag_edge *edge)
{
    const struct csr *csr = walk->csr;
    if (walk->next == walk->end)
        return false;
    while (csr->offsets[walk->source + 1] <= walk->next)
        walk->source++;
    *edge = edge_at(csr, walk->source, walk->next - csr->offsets[walk->source]);
    walk->next++;
    return true;
}

/* For a walk that reads the targets' lists, which lie anywhere in memory. Forced inline like
 * prefetch_lists(). */
__attribute__((always_inline)) static inline void walk_prefetch(const struct edge_walk *walk)
{
    const struct csr *csr = walk->csr;
    if (walk->next + 2 * PREFETCH_EDGES >= csr->arcs)
        return;
    const uint32_t *ahead = csr->targets + walk->next;
    __builtin_prefetch(csr->offsets + ahead[2 * PREFETCH_EDGES]);
    __builtin_prefetch(csr->targets + csr->offsets[ahead[PREFETCH_EDGES]]);
}
