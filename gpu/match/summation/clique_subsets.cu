/* Splits the work under one root. What a frame has yet to try is a count of smaller cliques among
 * some of the root's members. Another rank does that like a whole root, with a warp for each row.
 */
#include "gpu/match/summation/cliques.cuh"

#include <string.h>

enum { WARP_BITS = 24 };

/* A word of the frame's set, without what has been tried. */
static __device__ uint32_t untried_in(const uint32_t *frame, uint32_t word)
{
    uint32_t limit = frame[0];
    if (word * 32 >= limit)
        return 0;
    return frame[1 + word] & (limit - word * 32 < 32 ? (1U << limit % 32) - 1 : ~0U);
}

struct spare_frame {
    uint32_t *words;
    uint32_t size;
    double most_cliques; /* 0 if the warp has no such frame. */
};

/* The shallowest that fits in a subset and could hold a clique. */
static __device__ struct spare_frame spare_frame_of(const struct clique_walkers &walkers,
                                                    uint32_t warp)
{
    uint32_t *saved = saved_stack(walkers, warp);
    for (uint32_t depth = 0; depth < saved[0]; depth++) {
        uint32_t *frame = saved + STACK_HEAD_WORDS + (uint64_t)depth * walkers.frame_words;
        uint32_t members = 0, wanted = walkers.size - depth - 2;
        for (uint32_t word = 0; frame[0] <= SUBSET_WORDS * 32 && word * 32 < frame[0]; word++)
            members += __popc(untried_in(frame, word));
        if (members < wanted)
            continue;
        double ways = 1;
        for (uint32_t i = 0; i < wanted; i++)
            ways = ways * (members - i) / (i + 1);
        return {frame, wanted + 1, ways};
    }
    return {};
}

/* One block. Positive doubles compare as their bits do, and the lowest bits are replaced by the
 * warp's number, so one maximum finds the busiest warp. */
static __global__ void take_frame(struct clique_walkers walkers, struct clique_subset *subset)
{
    __shared__ unsigned long long best;
    if (threadIdx.x == 0)
        best = 0;
    __syncthreads();
    for (uint32_t warp = threadIdx.x; warp < walkers.blocks * BLOCK_WARPS; warp += blockDim.x) {
        double most = spare_frame_of(walkers, warp).most_cliques;
        unsigned long long bits;
        memcpy(&bits, &most, sizeof bits);
        if (bits)
            atomicMax(&best, bits >> WARP_BITS << WARP_BITS | warp);
    }
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    subset->root = 0;
    uint32_t warp = (uint32_t)best % (1U << WARP_BITS);
    struct spare_frame frame = spare_frame_of(walkers, warp);
    if (!frame.words)
        return;
    subset->root = walkers.cursors[warp / BLOCK_WARPS].root;
    subset->size = frame.size;
    for (uint32_t word = 0; word < SUBSET_WORDS; word++)
        subset->members[word] = untried_in(frame.words, word);
    frame.words[0] = 0;
}

struct clique_subset subset_split_off(struct gpu_stream *stream,
                                      const struct clique_walkers *walkers)
{
    if (!walkers->is_stalled)
        return {};
    struct clique_subset *subset = (struct clique_subset *)stream->mailbox;
    launch(stream, take_frame, 1, BLOCK_THREADS, *walkers, subset);
    return stream_wait(stream) && subset->root ? *subset : clique_subset{};
}

static __global__ void mask_rows(const __grid_constant__ struct matrices matrices,
                                 const __grid_constant__ struct clique_subset subset)
{
    uint32_t row = (uint32_t)thread_index();
    if (row >= rows_of(matrices, subset.root))
        return;
    uint32_t *words = matrix_of(matrices, subset.root) + row_start(row);
    bool is_member = row / 32 < SUBSET_WORDS && subset.members[row / 32] >> row % 32 & 1;
    for (uint32_t word = 0; word <= row / 32; word++)
        words[word * TILE_WORDS] &= is_member ? subset.members[word] : 0;
}

void subset_mask(struct gpu_stream *stream, const struct matrices *matrices,
                 const struct clique_subset *subset)
{
    launch_each(stream, mask_rows, matrices->dag.longest, *matrices, *subset);
}
