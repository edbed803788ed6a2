/* The work of one stage of a summation (jobs/match/staging.h). */
#pragma once

#include "cpu/runtime/team.h"
#include "cpu/runtime/workers.h"
#include "cpu/triangles/hubs.h"
#include "jobs/match/staging.h"

#include <stdalign.h>

/* Units that a rank runs all of, once, before any of the stage's own. */
struct preparation {
    range_function *body;
    uint64_t units, next;
};

struct stage {
    /* Either `body` does a range of units of bounded length, or the workers take the units as
     * roots. */
    range_function *body;
    void *context;
    struct workers workers;
    /* Called after the last unit in hand, to add what is new to the sums. May be NULL. */
    void (*finish)(void *context, struct count sums[FORMULA_SUMS]);
    /* Moves work under the roots to idle workers. NULL if no root takes more than linear time. */
    void (*rebalance)(void *context);
    uint64_t units;
    struct preparation preparation;

    /* The roots of this round, their number, and the index of the first that is unclaimed. */
    struct portion portion;
    uint64_t end;
    alignas(CACHE_LINE) uint64_t next; /* Workers share it, and may push it past `end`. */
};

/* Works until about the deadline, and advances `portion` past the units that have been begun. True
 * once all are done. A stage with a body may take a slice's time of its own. */
bool stage_run(struct call *call, struct stage *stage, struct portion *portion, double deadline_ms);

/* What every stage works from. */
struct summation_input {
    struct summation_query query;
    uint64_t spare_bytes;
    const struct dag *dag;          /* By degree. */
    const struct hub_rows *hubs;    /* The dag's; NULL unless cliques are counted. */
    const uint32_t *edge_triangles; /* In the dag's order; NULL unless a sum needs them. */
    const struct role_graph *roles; /* NULL unless the query has any. */
};

/* The roots that one worker has claimed. A zeroed value has none. */
struct root_batch {
    uint64_t next, end, step;
};

/* False if no root is left. Roots of low degree are quickly done, so more are claimed at once;
 * degrees fall, so the first of a batch bounds the rest. */
static inline bool take_root(struct stage *stage, const struct dag *dag, struct root_batch *batch,
                             uint32_t *root)
{
    enum { BATCH_DEGREES = 256 };
    if (batch->next >= batch->end) {
        uint64_t first = __atomic_load_n(&stage->next, __ATOMIC_RELAXED);
        if (first >= stage->end)
            return false;
        uint32_t size =
            1 + BATCH_DEGREES / (1 + dag_degree(dag, portion_at(stage->portion, first)));
        first = __atomic_fetch_add(&stage->next, size, __ATOMIC_RELAXED);
        *batch = (struct root_batch){portion_at(stage->portion, first),
                                     portion_at(stage->portion, smaller(first + size, stage->end)),
                                     stage->portion.stride};
    }
    uint64_t taken = batch->next;
    *root = taken;
    batch->next += batch->step;
    return taken < batch->end;
}
