/* Device arrays with one owner: a graph, an index, or the scratch of one step. */
#pragma once

#include "gpu/stream.cuh"

enum { MAX_ARRAYS = 12 };

/* Add to a memory estimate, for the rounding up of its arrays and for a few counters. */
static const uint64_t ARRAYS_SLACK_BYTES = 4 * MAX_ARRAYS * BLOCK_ALIGNMENT;

/* A zeroed value is empty. */
struct arrays {
    struct pool_block *blocks[MAX_ARRAYS];
    int count;
    uint64_t bytes;
};

/* Uninitialised, and usable by work queued on the stream from now on. */
void *arrays_add_bytes(struct gpu_stream *stream, struct arrays *arrays, uint64_t bytes);

template <class T>
static T *arrays_add(struct gpu_stream *stream, struct arrays *arrays, uint64_t count)
{
    return (T *)arrays_add_bytes(stream, arrays, count * sizeof(T));
}

template <class T>
static T *arrays_add_zeroed(struct gpu_stream *stream, struct arrays *arrays, uint64_t count)
{
    T *array = arrays_add<T>(stream, arrays, count);
    stream_zero(stream, array, count * sizeof(T));
    return array;
}

/* Each of these takes the start of an array in the set, or the NULL of a failed allocation.
 * Work already queued on the stream may go on using what they free. */
void arrays_remove(struct gpu_stream *stream, struct arrays *arrays, const void *array);
void arrays_shrink(struct gpu_stream *stream, struct arrays *arrays, const void *array,
                   uint64_t bytes);
void arrays_move(struct arrays *to, struct arrays *from, const void *array);

void arrays_free(struct gpu_stream *stream, struct arrays *arrays);
/* From any thread, when no kernel can be using them. */
void arrays_free_idle(struct engine *engine, struct arrays *arrays);
