/* The adjacency of one version: a base CSR, and a table of the lists that have changed since.
 * Versions share both, so any thread may release one while others are being read or updated. */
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

static inline struct span adjacency_list(const struct adjacency *adjacency, uint32_t vertex)
{
    const struct heap_list *changed = table_find(adjacency->changed, vertex);
    if (changed)
        return (struct span){changed->ids, changed->block.length};
    return vertex < adjacency->flat.vertices ? list_of(&adjacency->flat, vertex)
                                             : (struct span){adjacency->flat.targets, 0};
}

/* For bounds on memory. Use none of the arrays. */
static inline struct csr adjacency_sizes(const struct adjacency *adjacency)
{
    return (struct csr){
        .vertices = adjacency->vertices, .longest = adjacency->longest, .arcs = adjacency->arcs};
}

static inline uint64_t adjacency_bytes(const struct adjacency *adjacency)
{
    return adjacency->base_bytes + adjacency->heap_bytes;
}

/* A way to read `flat`, which stays its owner's. */
struct adjacency adjacency_over(const struct csr *flat);

/* The bytes that adjacency_adopt() adds to the arrays. */
uint64_t flat_base_bytes(void);
/* Makes a base of `flat`, which is in `arrays`, and takes those over. If the call has failed or now
 * does, it frees them, reads nothing of `flat` and returns a zeroed value. */
struct adjacency adjacency_adopt(struct call *call, struct arrays *arrays, const struct csr *flat);

/* Another reference to the same adjacency. */
struct adjacency adjacency_hold(const struct adjacency *adjacency);
/* Both leave a zeroed value. The second is for one that has outlived the job that made it. */
void adjacency_release(struct call *call, struct adjacency *adjacency);
void adjacency_release_kept(struct cpu_engine *engine, struct adjacency *adjacency);
