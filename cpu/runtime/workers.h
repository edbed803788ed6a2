/* Work whose size is not known beforehand, so that it cannot be cut into units.
 *
 * Each worker keeps its own place and works in bursts of about `grain` steps. Between bursts it can
 * be paused for any time, and then resumed by any thread. A job's first few bursts run on the
 * calling thread, so a tiny one wakes no other. */
#pragma once

#include "cpu/runtime/call.h"

/* False if the worker can do no more for now; it may be asked again even so. */
typedef bool burst_function(void *context, uint32_t worker);

struct workers {
    burst_function *burst;
    void *context;
    uint32_t workers; /* No more than the engine's threads. */
    /* Ends a round soon after any worker has run out, so that the caller can find it more. */
    bool regroups;

    uint32_t bursts_alone; /* So far. Zeroing it makes the job count as tiny again. */
    bool ran_out;          /* Every worker did, in the last round. */
};

/* How many workers of this size to have: one, and as many more as `spare_bytes` pays for. */
uint32_t cpu_workers_affordable(const struct cpu_tuning *tuning, uint64_t worker_bytes,
                                uint64_t spare_bytes);
/* A bound on what they take together, which also holds for any smaller `worker_bytes`. */
uint64_t cpu_workers_bytes(const struct cpu_tuning *tuning, uint64_t worker_bytes,
                           uint64_t spare_bytes);

/* Whether the next round will run on the calling thread only. */
bool cpu_workers_is_alone(const struct workers *workers);

/* Runs at least one burst, and may return before the deadline with work left. False if the call has
 * failed. */
bool cpu_workers_round(struct call *call, struct workers *workers, double deadline_ms);
