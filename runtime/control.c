#include "runtime/control.h"

#include <time.h>

/* The fields are plain, with GCC's atomic built-ins, because CUDA code includes the header. */

void control_stop(struct control *control, enum error_kind why)
{
    int running = ERR_NONE;
    __atomic_compare_exchange_n(&control->stop, &running, (int)why, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
}

/* Many threads poll one control. Writing only on a change keeps its cache line from bouncing. */
void control_pulse(const struct control *control)
{
    if (!__atomic_load_n(&control->has_pulse, __ATOMIC_RELAXED))
        __atomic_store_n((bool *)&control->has_pulse, true, __ATOMIC_RELAXED);
}

double control_silence_ms(struct control *control)
{
    double now = now_ms();
    if (__atomic_exchange_n(&control->has_pulse, false, __ATOMIC_RELAXED) ||
        control->pulse_seen_at == 0)
        control->pulse_seen_at = now;
    return now - control->pulse_seen_at;
}

bool control_stopped(const struct control *control)
{
    control_pulse(control);
    return __atomic_load_n(&control->stop, __ATOMIC_RELAXED) != ERR_NONE;
}

bool control_check(const struct control *control, struct error *err)
{
    control_pulse(control);
    switch (__atomic_load_n(&control->stop, __ATOMIC_RELAXED)) {
    case ERR_NONE:
        return true;
    case ERR_TIMEOUT:
        return error_set(err, ERR_TIMEOUT, "the job ran past its timeout_ms; allow it more time");
    case ERR_DEVICE_FAULT:
        return error_set(err, ERR_DEVICE_FAULT,
                         "the GPU had a fault, so the daemon exits; retry once it has restarted");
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
