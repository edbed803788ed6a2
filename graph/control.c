#include "graph/control.h"

#include <time.h>

/* The fields are plain, with GCC's atomic built-ins, because CUDA code includes the header. */

void control_stop(struct control *control, enum error_kind why)
{
    int running = ERR_NONE;
    __atomic_compare_exchange_n(&control->stop, &running, (int)why, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
}

bool control_stopped(const struct control *control)
{
    return __atomic_load_n(&control->stop, __ATOMIC_RELAXED) != ERR_NONE;
}

bool control_check(const struct control *control, struct error *err)
{
    switch (__atomic_load_n(&control->stop, __ATOMIC_RELAXED)) {
    case ERR_NONE:
        return true;
    case ERR_TIMEOUT:
        return error_set(err, ERR_TIMEOUT, "the job ran past its timeout_ms; allow it more time");
    default:
        return error_set(err, ERR_CANCELLED, "the job was cancelled");
    }
}

void control_report(struct control *control, const char *phase, uint64_t done, uint64_t total)
{
    __atomic_store_n(&control->progress.phase, phase, __ATOMIC_RELAXED);
    __atomic_store_n(&control->progress.done, done, __ATOMIC_RELAXED);
    __atomic_store_n(&control->progress.total, total, __ATOMIC_RELAXED);
}

struct progress control_progress(const struct control *control)
{
    struct progress seen = {
        .phase = __atomic_load_n(&control->progress.phase, __ATOMIC_RELAXED),
        .done = __atomic_load_n(&control->progress.done, __ATOMIC_RELAXED),
        .total = __atomic_load_n(&control->progress.total, __ATOMIC_RELAXED),
    };
    if (seen.total && seen.done > seen.total) /* Read across a change of phase. */
        seen.done = seen.total;
    return seen;
}

void control_hold(struct control *control, int64_t bytes)
{
    __atomic_fetch_add(&control->held_bytes, bytes, __ATOMIC_RELAXED);
}

uint64_t control_held(const struct control *control)
{
    int64_t held = __atomic_load_n(&control->held_bytes, __ATOMIC_RELAXED);
    return held > 0 ? (uint64_t)held : 0;
}

double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}
