/* One list through the Euler tours of all a forest's trees, ranked.
 *
 * Its nodes are the arcs and then an exit for each tree, which stands for an arc from the root up
 * to a parent. A tree's tour begins with its root's first arc and ends with its exit. In between it
 * leaves each vertex by the arc after the one that leads back, or by the first after the last. */
#pragma once

#include "cpu/rank_tree/roots.h"
#include "cpu/runtime/index.h"

struct tour {
    struct csr lists;
    struct roots roots;
    uint32_t nodes;   /* Vertices plus edges, which MAX_VERTICES keeps below NO_NODE. */
    uint32_t *places; /* By node: its rank. */
};

static inline uint32_t tour_exit(const struct tour *tour, uint32_t tree)
{
    return tour->lists.arcs + tree;
}

struct index_cost tour_cost(uint32_t nodes);

/* Takes `lists` and `roots`, and sets the rest. Adds to `kept` on failure too. */
bool tour_rank(struct call *call, struct arrays *kept, struct tour *tour);
