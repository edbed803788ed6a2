#include "runtime/steps.h"

#include "runtime/arithmetic.h"
#include "runtime/parallel.h"

struct steps {
    step_function *step;
    void *context;
    size_t count;
    const struct control *control;
    struct error *err;
    /* Shared between threads. */
    size_t next;
    bool failed;
};

static void take_steps(void *context, uint32_t thread)
{
    (void)thread;
    struct steps *steps = context;
    struct error own;
    while (!__atomic_load_n(&steps->failed, __ATOMIC_RELAXED)) {
        size_t i = __atomic_fetch_add(&steps->next, 1, __ATOMIC_RELAXED);
        if (i >= steps->count)
            return;
        if (!(control_check(steps->control, &own) && steps->step(steps->context, i, &own)) &&
            !__atomic_exchange_n(&steps->failed, true, __ATOMIC_RELAXED))
            *steps->err = own;
    }
}

bool run_steps(step_function *step, void *context, size_t count, uint64_t items,
               const struct control *control, struct error *err)
{
    struct steps steps = {step, context, count, control, err, .next = 0};
    uint32_t threads = items < PARALLEL_ITEMS ? 1 : parallel_threads();
    parallel_run(smaller(count, threads), take_steps, &steps);
    return !steps.failed;
}
