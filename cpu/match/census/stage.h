/* A census is a series of stages, each of which may use the results of those before it. */
#pragma once

#include "cpu/runtime/crew.h"
#include "cpu/runtime/team.h"
#include "cpu/triangles/dag.h"
#include "graph/match/census.h"

#include <stdalign.h>

struct stage {
    /* Either `body` does units of bounded length, or the crew's workers take the units as roots. */
    share_function *body;
    void *context;
    struct crew crew;
    /* Called once after the last unit, to add to the sums. May be NULL. */
    void (*finish)(void *context, struct count sums[CENSUS_SUMS]);
    uint64_t units;
    alignas(
        CACHE_LINE) uint64_t next; /* A crew's workers share it, and may push it past `units`. */
};

/* What every stage works from. */
struct census_input {
    struct census_query query;
    uint64_t spare_bytes;
    const struct dag *dag;          /* By degree. */
    const uint32_t *edge_triangles; /* In the dag's order; NULL unless a sum needs them. */
};

static inline bool asks_for(struct census_query query, enum census_sum sum)
{
    return query.sums >> sum & 1;
}

/* The roots that one worker has claimed. A zeroed value has none. */
struct root_batch {
    uint64_t next, end;
};

/* False if no root is left. Roots of low degree are quickly done, so more are claimed at once;
 * degrees fall, so the first of a batch speaks for the rest. */
static inline bool take_root(struct stage *stage, const struct dag *dag, struct root_batch *batch,
                             uint32_t *root)
{
    enum { BATCH_DEGREES = 256 };
    if (batch->next >= batch->end) {
        uint64_t first = __atomic_load_n(&stage->next, __ATOMIC_RELAXED);
        if (first >= stage->units)
            return false;
        uint32_t size = 1 + BATCH_DEGREES / (1 + dag_degree(dag, first));
        first = __atomic_fetch_add(&stage->next, size, __ATOMIC_RELAXED);
        *batch = (struct root_batch){first, smaller(first + size, stage->units)};
    }
    *root = batch->next;
    return batch->next++ < batch->end;
}
