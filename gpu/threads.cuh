/* The host's own part of a job on a stream. As with the card's, failure sticks to the stream. */
#pragma once

#include "gpu/stream.cuh"

extern "C" {
#include "runtime/counted.h"
#include "runtime/steps.h"
}

/* Zeroed, and for counted_free(). NULL if the stream has failed. */
template <class T>
static T *host_array(struct gpu_stream *stream, struct budget *budget, uint64_t count)
{
    T *array = stream->failed ? NULL : (T *)counted_alloc(budget, count * sizeof(T), stream->err);
    if (!array)
        stream_fail(stream);
    return array;
}

/* Calls visit(i) for each i below `count`; a thread takes `per_step` at a time. `work` is as the
 * `items` of run_steps(). */
template <class Visit>
static void on_threads(struct gpu_stream *stream, uint64_t count, uint64_t per_step, uint64_t work,
                       Visit visit)
{
    auto step = [&](size_t index) {
        for (uint64_t i = index * per_step, end = step_end(index, per_step, count); i < end; i++)
            visit(i);
    };
    step_function *call = [](void *context, size_t index, struct error *) {
        (*(decltype(step) *)context)(index);
        return true;
    };
    if (!stream->failed && !run_steps(call, &step, divide_up(count, per_step), work,
                                      stream->base.control, stream->err))
        stream_fail(stream);
}
