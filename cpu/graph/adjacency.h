/* The lists of one version: a flat base, and a table of those that have changed since. Versions
 * share both, so any thread may release one while others are being read or updated. */
#pragma once

#include "cpu/graph/csr.h"
#include "cpu/graph/table.h"

/* A zeroed value holds nothing. */
struct adjacency {
    uint32_t vertices;
    uint32_t longest; /* Only a bound, unless the table is empty. */
    uint64_t arcs;

    struct csr flat; /* May have fewer vertices. */
    struct flat_base *base;
    struct list_table changed;
    uint64_t base_bytes, heap_bytes; /* Of all that this version holds, shared or not. */
};

static inline struct span adjacency_list(const struct adjacency *lists, uint32_t vertex)
{
    const struct heap_list *changed = table_find(lists->changed, vertex);
    if (changed)
        return (struct span){changed->ids, changed->block.length};
    return vertex < lists->flat.vertices ? list_of(&lists->flat, vertex)
                                         : (struct span){lists->flat.targets, 0};
}

/* For bounds on memory. Use none of the arrays. */
static inline struct csr adjacency_sizes(const struct adjacency *lists)
{
    return (struct csr){
        .vertices = lists->vertices, .longest = lists->longest, .arcs = lists->arcs};
}

static inline uint64_t adjacency_bytes(const struct adjacency *lists)
{
    return lists->base_bytes + lists->heap_bytes;
}

/* A way to read `flat`, which stays its owner's. */
struct adjacency adjacency_over(const struct csr *flat);

/* What the next function adds to the arrays. */
uint64_t flat_base_bytes(void);
/* Makes a base of `flat`, which is in `arrays`, and takes those over. If the call has failed or now
 * does, it frees them, reads nothing of `flat` and returns a zeroed value. */
struct adjacency adjacency_adopt(struct call *call, struct arrays *arrays, const struct csr *flat);

/* Another hold on the same lists. */
struct adjacency adjacency_hold(const struct adjacency *lists);
/* Both leave a zeroed value. The second is for lists that have outlived the job that made them. */
void adjacency_release(struct call *call, struct adjacency *lists);
void adjacency_release_kept(struct cpu_engine *engine, struct adjacency *lists);
