/* One thread's part of a count.
 *
 * A counter is focused on one source at a time. Two of a triangle's three edges leave its source,
 * so those are tallied in private and added to the shared totals only when the focus moves. The
 * focus outlasts a slice, because a hub's list may take longer than a slice to set up. */
#pragma once

#include "cpu/runtime/arithmetic.h"
#include "cpu/sets/kernels.h"
#include "cpu/triangles/edge.h"
#include "jobs/triangles/triangles.h"

#include <stdalign.h>

/* Shared by all counters. At most one is not NULL. */
struct totals {
    uint64_t *per_vertex; /* By the dag's numbers. */
    uint32_t *per_edge;   /* In the order of the dag's targets. */
};

struct counter {
    alignas(CACHE_LINE) uint64_t found;
    const struct csr *csr;
    const struct set_kernels *sets;
    uint32_t focus;

    struct bitset marks; /* The focus's list, for STRATEGY_BITMAP. */

    /* Unless the query is PER_GRAPH. */
    struct totals totals;
    uint32_t *tallies; /* Triangles at each edge of the focus. */
    uint64_t found_before_focus;
    struct matches matches; /* `in_a` indexes the source's list and `in_b` the target's. */
};

struct counters {
    struct counter *each;
    uint32_t count;
    struct totals totals;
};

/* Reads only the sizes in `lists`. */
uint64_t counters_bytes(const struct csr *csr, struct triangle_query query, uint32_t count);
bool counters_add(struct call *call, struct arrays *arrays, const struct csr *csr,
                  struct triangle_query query, uint32_t count, struct counters *counters);

uint64_t counters_found(const struct counters *counters);
/* Completes the totals. */
void counters_finish(const struct counters *counters);

void counter_move_focus(struct counter *counter, uint32_t source);

static inline void counter_focus(struct counter *counter, uint32_t source)
{
    if (counter->focus != source)
        counter_move_focus(counter, source);
}

/* Whether each triangle must be located, and not only counted. */
static inline bool counter_locates(const struct counter *counter)
{
    return counter->tallies != NULL;
}

/* Records the triangles at `edge` that have been located in `counter->matches`. */
void counter_credit(struct counter *counter, const struct dag_edge *edge, uint32_t triangles);
