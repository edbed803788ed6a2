/* The engine, and the state of one call into it.
 *
 * Failure sticks: once a call has run out of memory or been stopped, every later allocation and
 * parallel loop fails at once and leaves the first error standing. A function may therefore take
 * several such steps, and need check only before it touches their results itself. */
#pragma once

#include "cpu/runtime/allocator.h"
#include "cpu/tuning.h"

struct cpu_engine {
    struct engine base;
    struct cpu_tuning tuning;
    const struct set_kernels *sets;
    struct allocator allocator;
};

struct call {
    struct cpu_engine *engine;
    const struct cpu_tuning *tuning;
    struct control *control;
    struct error *err;
    bool failed;
};

static inline struct cpu_engine *cpu_engine_of(struct engine *engine)
{
    return (struct cpu_engine *)engine;
}

/* False if the call has failed or its job has been stopped. */
static inline bool call_continues(struct call *call)
{
    call->failed = call->failed || !control_check(call->control, call->err);
    return !call->failed;
}

static inline struct call call_on(struct stream *stream, struct error *err)
{
    struct cpu_engine *engine = cpu_engine_of(stream->engine);
    return (struct call){engine, &engine->tuning, stream->control, err, .failed = false};
}
