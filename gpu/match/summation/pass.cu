#include "gpu/match/summation/pass.cuh"

static __global__ void find_run(const uint64_t *starts, uint32_t vertices, uint64_t low,
                                uint64_t high, struct vertex_run *run)
{
    *run = {count_below(starts, vertices, low), count_below(starts, vertices, high)};
}

struct vertex_run vertices_starting_in(struct gpu_stream *stream, const uint64_t *starts,
                                       uint32_t vertices, uint64_t low, uint64_t high)
{
    struct vertex_run *run = (struct vertex_run *)stream->mailbox;
    launch(stream, find_run, 1, 1, starts, vertices, low, high, run);
    return stream_wait(stream) ? *run : vertex_run{};
}

static __global__ void cut_batch(uint32_t first, uint32_t vertices, const uint64_t *starts,
                                 const uint64_t *item_starts, uint64_t capacity,
                                 struct batch *batch)
{
    uint32_t end = row_of(starts, vertices, starts[first] + capacity);
    *batch = {first,           end, starts[first], starts[end] - starts[first], item_starts[first],
              item_starts[end]};
}

struct batch batch_from(struct gpu_stream *stream, uint32_t first, uint32_t vertices,
                        const uint64_t *starts, const uint64_t *item_starts, uint64_t capacity)
{
    struct batch *batch = (struct batch *)stream->mailbox;
    launch(stream, cut_batch, 1, 1, first, vertices, starts, item_starts, capacity, batch);
    return stream_wait(stream) ? *batch : (struct batch){};
}
