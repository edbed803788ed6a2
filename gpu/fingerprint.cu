#include "gpu/fingerprint.cuh"

#include "gpu/graph/places.cuh"
#include "gpu/slice.cuh"

enum { TASK_VERTICES = 8 * BLOCK_THREADS };

/* A sum is the same in any order. */
static __global__ void sum_vertex_prints(struct slice slice, uint32_t vertices,
                                         const uint32_t *vertex_at, const uint64_t *offsets)
{
    uint64_t sum = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t first = slice_task(slice, at) * TASK_VERTICES;
        uint64_t end = smaller<uint64_t>(first + TASK_VERTICES, vertices);
        for (uint64_t v = first + threadIdx.x; v < end; v += BLOCK_THREADS)
            sum += fingerprint_add(v << 32 | map_vertex(vertex_at, (uint32_t)v), offsets[v + 1]);
    }
    slice_finish(slice, sum);
}

uint64_t fingerprint_add_numbering(struct gpu_stream *stream, uint64_t fingerprint,
                                   uint32_t vertices, const uint32_t *vertex_at,
                                   const uint64_t *offsets)
{
    uint64_t sum = 0;
    for (struct task_range tasks = {0, divide_up(vertices, TASK_VERTICES)};
         tasks.next < tasks.end && !stream->failed;)
        sum += slice_next(stream, sum_vertex_prints, &tasks, vertices, vertex_at, offsets);
    return fingerprint_add_all(fingerprint, {vertices, sum});
}
