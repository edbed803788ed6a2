/* A parallel loop that can fail and be cancelled. */
#pragma once

#include "runtime/arithmetic.h"
#include "runtime/control.h"

/* With fewer items than this, waking threads takes about as long as the work. */
enum { PARALLEL_ITEMS = 1 << 17 };

typedef bool step_function(void *context, size_t index, struct error *err);

/* Calls `step` for each index below `count`, in any order, until one fails or the job is stopped.
 * `items` is the work in all the steps together; where it is little, no thread is woken. */
bool run_steps(step_function *step, void *context, size_t count, uint64_t items,
               const struct control *control, struct error *err);

/* Where a step's range ends, if `items` are cut into ranges of `per_step`. */
static inline uint64_t step_end(size_t index, uint64_t per_step, uint64_t items)
{
    return items - index * per_step > per_step ? (index + 1) * per_step : items;
}

/* control_check() for a loop whose iterations are too short to check in each. */
static inline bool check_now_and_then(const struct control *control, uint64_t index,
                                      struct error *err)
{
    enum { ITERATIONS_PER_CHECK = 1 << 12 };
    return index % ITERATIONS_PER_CHECK != 0 || control_check(control, err);
}
