#include "gpu/match/census/pass.cuh"

static __global__ void cut_batch(uint32_t first, uint32_t vertices, const uint64_t *starts,
                                 const uint64_t *item_starts, uint64_t capacity,
                                 struct batch *batch)
{
    uint32_t end = row_of(starts, vertices, starts[first] + capacity);
    *batch = {first,           end, starts[first], starts[end] - starts[first], item_starts[first],
              item_starts[end]};
}

struct batch batch_from(struct gpu_lane *lane, uint32_t first, uint32_t vertices,
                        const uint64_t *starts, const uint64_t *item_starts, uint64_t capacity)
{
    struct batch *batch = (struct batch *)lane->mailbox;
    launch(lane, cut_batch, 1, 1, first, vertices, starts, item_starts, capacity, batch);
    return lane_wait(lane) ? *batch : (struct batch){};
}
