/* A census is a series of stages, each of which may use the results of those before it. */
#pragma once

#include "cpu/runtime/team.h"
#include "cpu/runtime/workers.h"
#include "cpu/triangles/hubs.h"
#include "query/census.h"
#include "query/pattern.h"

#include <stdalign.h>

/* The units first, first + step, and so on. Ranks divide a stage in this way, and not into ranges,
 * because neighbouring units take about equally long. */
struct stride {
    uint64_t first, step;
};

/* The work under one root, in the stage's own terms. */
enum { BRANCH_WORDS = MAX_PATTERN_VERTICES + 4 };

/* How to divide that work. No worker may be running. */
struct branching {
    /* False if there is nothing to spare just now. */
    bool (*give)(void *context, uint32_t branch[BRANCH_WORDS]);
    bool (*has_idle_worker)(void *context);
    /* Requires an idle worker. */
    void (*take)(void *context, const uint32_t branch[BRANCH_WORDS]);
};

struct stage {
    /* Either `body` does units of bounded length, or the crew's workers take the units as roots. */
    range_function *body;
    void *context;
    struct workers workers;
    /* Called after the last unit in hand, to add what is new to the sums. May be NULL. */
    void (*finish)(void *context, struct count sums[CENSUS_SUMS]);
    const struct branching *branching; /* NULL if no root takes more than linear time. */
    uint64_t units;

    /* In hand are the stride's units with the indices [next, end). */
    struct stride stride;
    uint64_t end;
    alignas(CACHE_LINE) uint64_t next; /* A crew's workers share it, and may push it past `end`. */
};

static inline uint64_t stride_at(struct stride stride, uint64_t index)
{
    return stride.first + index * stride.step;
}

/* Puts exactly the stride's units in hand. */
void stage_deal(struct stage *stage, struct stride stride);
/* Of the units in hand, those that have not been started. */
uint64_t stage_unclaimed(const struct stage *stage);
/* Both return units that the stage then no longer has: all that are unclaimed, or every second. */
struct stride stage_give_all(struct stage *stage);
struct stride stage_give_half(struct stage *stage);

bool stage_is_done(const struct stage *stage);
/* Works until about the deadline. A stage of units may take a slice's time of its own. */
void stage_run(struct call *call, struct stage *stage, double deadline_ms);

/* What every stage works from. */
struct census_input {
    struct census_query query;
    uint64_t spare_bytes;
    const struct dag *dag;          /* By degree. */
    const struct hub_rows *hubs;    /* The dag's; NULL unless cliques are counted. */
    const uint32_t *edge_triangles; /* In the dag's order; NULL unless a sum needs them. */
};

static inline bool asks_for(struct census_query query, enum census_sum sum)
{
    return query.sums >> sum & 1;
}

/* The roots that one worker has claimed. A zeroed value has none. */
struct root_batch {
    uint64_t next, end, step;
};

/* False if no root is left. Roots of low degree are quickly done, so more are claimed at once;
 * degrees fall, so the first of a batch speaks for the rest. */
static inline bool take_root(struct stage *stage, const struct dag *dag, struct root_batch *batch,
                             uint32_t *root)
{
    enum { BATCH_DEGREES = 256 };
    if (batch->next >= batch->end) {
        uint64_t first = __atomic_load_n(&stage->next, __ATOMIC_RELAXED);
        if (first >= stage->end)
            return false;
        uint32_t size = 1 + BATCH_DEGREES / (1 + dag_degree(dag, stride_at(stage->stride, first)));
        first = __atomic_fetch_add(&stage->next, size, __ATOMIC_RELAXED);
        *batch = (struct root_batch){stride_at(stage->stride, first),
                                     stride_at(stage->stride, smaller(first + size, stage->end)),
                                     stage->stride.step};
    }
    uint64_t taken = batch->next;
    *root = taken;
    batch->next += batch->step;
    return taken < batch->end;
}
