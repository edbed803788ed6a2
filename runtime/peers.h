/* The engines that work on one job, each in a process of its own and on a copy of the same graph.
 * All of them make each call together, with the same sizes. A call fails on every rank once any has
 * failed or been stopped, and no further one may then be made. All buffers are in host memory. */
#pragma once

#include "runtime/error.h"

/* Which part of a job is this engine's. A zeroed value is all of it. */
struct partition {
    uint32_t rank, ranks;
};

struct peers {
    /* Adds the others' items to rank 0's, each to each. */
    bool (*add_up)(struct peers *peers, uint32_t *items, uint64_t count, struct error *err);
    /* Rank r gives the bytes [starts[r], starts[r + 1]) of `buffer`, and gets all the rest. */
    bool (*gather)(struct peers *peers, void *buffer, const uint64_t *starts, struct error *err);
};
