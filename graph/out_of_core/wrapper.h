/* What the parts of the wrapper share, and how it divides the engine's budget. */
#pragma once

#include "graph/out_of_core/graph.h"
#include "runtime/arithmetic.h"

struct residency {
    struct engine_ops ops; /* The engine points here, which is how the rest is found. */
    const struct engine_ops *inner;
    struct budget *host_memory; /* Points at `part`, so that it can be taken from through const. */
    uint64_t room;              /* The budget, less STREAMS_BYTES. */
    struct budget
        part; /* Of the host's, like a user's, so that out-of-core graphs leave some over. */
};

enum {
    /* More than any number of streams hold. Ranks may differ in what theirs do hold. */
    STREAMS_BYTES = 64 << 10,
    /* The room is given out in whole parts, so that ranks cut the same blocks even where updates
     * have left their graphs a few bytes apart. One part stays free for small jobs. */
    ROOM_PARTS = 8,
    /* This leaves a part for a job in blocks. */
    MOST_RESIDENT_PARTS = ROOM_PARTS - 2,
};

static inline const struct residency *residency_of(const struct engine *engine)
{
    return (const struct residency *)engine->ops;
}

/* For a job in blocks, beside a graph of so many bytes. 0 if updates have made that too large. */
static inline uint64_t working_bytes_beside(const struct residency *residency, uint64_t bytes)
{
    uint64_t part = residency->room / ROOM_PARTS, taken = divide_up(bytes, part) + 1;
    return taken < ROOM_PARTS ? (ROOM_PARTS - taken) * part : 0;
}
