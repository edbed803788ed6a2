/* An engine like another, but whose memory is a part of the host's budget. */
#pragma once

#include "cpu/runtime/call.h"

/* It needs no closing. */
static inline struct cpu_engine twin_of(struct engine *engine, struct budget *host_memory)
{
    struct cpu_engine *own = cpu_engine_of(engine);
    return (struct cpu_engine){
        .base = own->base,
        .tuning = own->tuning,
        .sets = own->sets,
        .allocator = {.budget = {.limit = UINT64_MAX, .whole = host_memory},
                      .failing_allocations = own->allocator.failing_allocations,
                      /* Or each twin would fail at the same allocations. */
                      .attempts = __atomic_add_fetch(&own->allocator.attempts, 1, __ATOMIC_RELAXED)
                                  << 32},
    };
}

static inline struct stream stream_on(struct cpu_engine *twin, const struct stream *stream)
{
    return (struct stream){&twin->base, stream->control, stream->peers};
}
