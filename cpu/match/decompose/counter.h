/* One thread's run through a core's programs, which can pause between any two of a step's x. */
#pragma once

#include "cpu/match/decompose/values.h"
#include "cpu/runtime/arithmetic.h"

#include <stdalign.h>

/* A value for every vertex. All but those of `members` are 0. */
struct dense_table {
    uint64_t *values;
    uint32_t *members, count;
};

/* A zeroed value with zeroed tables has no task. */
struct core_counter {
    alignas(CACHE_LINE) struct root_task task;
    const struct core_program *program; /* NULL between roots. */
    uint32_t step, item;                /* The next x of that step. */
    uint32_t fixed[TERM_VERTICES], cursors[TERM_VERTICES];
    uint128_t factors[TERM_VERTICES], sum;
    struct dense_table tables[MAX_STEPS];
};

static inline bool counter_is_idle(const struct core_counter *counter)
{
    return !counter->program && counter->task.root == counter->task.end_root;
}

/* Adds to node `number`. Returns what is left of `steps` once the task is done, and otherwise 0. */
int64_t counter_advance(struct core_counter *counter, const struct workbench *bench,
                        uint16_t number, int64_t steps);
