#include "cpu/runtime/workers.h"

#include "cpu/runtime/arithmetic.h"
#include "runtime/parallel.h"

enum {
    /* A few hundred microseconds, beside which waking the team costs little. */
    MOST_BURSTS_ALONE = 8,
    /* Likewise for regrouping. */
    FEWEST_ROUND_BURSTS = 3,
};

struct round {
    const struct workers *workers;
    const struct control *control;
    double deadline_ms;
    uint32_t workers_out; /* Shared between threads. */
};

uint32_t cpu_workers_affordable(const struct cpu_tuning *tuning, uint64_t worker_bytes,
                                uint64_t spare_bytes)
{
    return 1 + smaller(spare_bytes / worker_bytes, tuning->threads - 1);
}

uint64_t cpu_workers_bytes(const struct cpu_tuning *tuning, uint64_t worker_bytes,
                           uint64_t spare_bytes)
{
    return worker_bytes + smaller(spare_bytes, worker_bytes * (tuning->threads - 1));
}

bool cpu_workers_is_alone(const struct workers *workers)
{
    return workers->workers == 1 || workers->bursts_alone < MOST_BURSTS_ALONE;
}

static bool time_is_up(const struct round *round)
{
    return control_stopped(round->control) || now_ms() >= round->deadline_ms;
}

static void work_alone(struct workers *workers, struct round *round)
{
    for (; round->workers_out < workers->workers; round->workers_out++)
        while (workers->burst(workers->context, round->workers_out)) {
            workers->bursts_alone++;
            if (!cpu_workers_is_alone(workers) || time_is_up(round))
                return;
        }
}

static void work_together(void *context, uint32_t worker)
{
    struct round *round = context;
    const struct workers *workers = round->workers;
    for (uint32_t bursts = 1; workers->burst(workers->context, worker); bursts++) {
        bool regrouping = workers->regroups && bursts >= FEWEST_ROUND_BURSTS &&
                          __atomic_load_n(&round->workers_out, __ATOMIC_RELAXED);
        if (regrouping || time_is_up(round))
            return;
    }
    __atomic_fetch_add(&round->workers_out, 1, __ATOMIC_RELAXED);
}

bool cpu_workers_round(struct call *call, struct workers *workers, double deadline_ms)
{
    if (!call_continues(call))
        return false;
    struct round round = {workers, call->control, deadline_ms, .workers_out = 0};
    if (cpu_workers_is_alone(workers))
        work_alone(workers, &round);
    else
        parallel_run(workers->workers, work_together, &round);
    workers->ran_out = round.workers_out == workers->workers;
    return call_continues(call);
}
