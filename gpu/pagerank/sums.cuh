/* The ways in which a warp sums the contributions along its lists, each in a fixed order. */
#pragma once

#include "gpu/pagerank/iterate.cuh"

extern "C" {
#include "graph/shape_fault.h"
}

enum { THREADS = 1024, WARPS = THREADS / WARP_THREADS, ARCS_PER_LANE = 8 };
enum {
    /* Reads that a lane has under way. More crowd each other out of the L1 cache. */
    STAGED_PER_LANE = 6,
    /* A longer list would keep the other lanes waiting for its own. */
    LONGEST_STAGED = 64,
};

/* Reads from the L2 cache bound an iteration. In a skewed graph most are of a few vertices'
 * contributions, so a block keeps a stretch of those in shared memory. */
template <class Score> struct contribution_cache {
    const Score *all;
    uint32_t first, count;

    /* The whole block calls this, after a barrier since the cache was last read. */
    __device__ void fill(uint32_t new_first, uint32_t new_count)
    {
        first = new_first;
        count = new_count;
#pragma unroll 8
        for (uint32_t i = threadIdx.x; i < count; i += THREADS)
            dynamic_shared<Score>()[i] = all[first + i];
        __syncthreads();
    }

    __device__ Score of(uint32_t vertex) const
    {
        if (vertex - first < count)
            return dynamic_shared<Score>()[vertex - first];
        return vertex != NO_NODE ? __ldg(all + vertex) : 0;
    }
};

/* One lane's share of `count` arcs. */
template <class Score, bool WEIGHTED>
static __forceinline__ __device__ double
sum_arcs(const struct iteration &it, const contribution_cache<Score> &contributions, uint64_t first,
         uint32_t count, uint32_t lane, uint32_t lanes)
{
    const uint32_t *sources = it.lists.sources + first;
    double sum = 0;
    for (uint32_t i = lane; i < count; i += ARCS_PER_LANE * lanes) {
        uint32_t from[ARCS_PER_LANE];
        Score offered[ARCS_PER_LANE];
#pragma unroll
        for (uint32_t j = 0; j < ARCS_PER_LANE; j++)
            from[j] = i + j * lanes < count ? __ldcs(sources + i + j * lanes) : NO_NODE;
#pragma unroll
        for (uint32_t j = 0; j < ARCS_PER_LANE; j++)
            offered[j] = contributions.of(from[j]);
#pragma unroll
        for (uint32_t j = 0; j < ARCS_PER_LANE; j++)
            sum += WEIGHTED && from[j] != NO_NODE
                       ? offered[j] * __ldcs(it.weights.chances + first + i + j * lanes)
                       : offered[j];
    }
    return sum;
}

/* Likewise of a list's pieces. One warp has all of a hub's, so it must not wait for each. */
static __forceinline__ __device__ double sum_of_pieces(const double *piece_sums, uint32_t count,
                                                       uint32_t lane, uint32_t lanes)
{
    double sum = 0;
    for (uint32_t i = lane; i < count; i += ARCS_PER_LANE * lanes) {
        double parts[ARCS_PER_LANE];
#pragma unroll
        for (uint32_t j = 0; j < ARCS_PER_LANE; j++)
            parts[j] = i + j * lanes < count ? __ldg(piece_sums + i + j * lanes) : 0;
#pragma unroll
        for (uint32_t j = 0; j < ARCS_PER_LANE; j++)
            sum += parts[j];
    }
    return sum;
}

/* One lane in `spacing` brings a list, and gets its sum. The warp takes them in groups of lanes
 * that suit the longest. A list that is in pieces comes as those. */
template <class Score, bool WEIGHTED>
static __forceinline__ __device__ double
sum_lists(const struct iteration &it, const contribution_cache<Score> &contributions,
          uint64_t first, uint32_t count, bool is_in_pieces, uint32_t spacing)
{
    uint32_t longest = warp_max(count), lanes = spacing;
    while (lanes < WARP_THREADS && lanes * ARCS_PER_LANE < longest)
        lanes *= 2;
    uint32_t in_pieces = __ballot_sync(WHOLE_WARP, is_in_pieces);
    uint32_t lane = warp_lane() & (lanes - 1);
    double mine = 0;
    for (uint32_t turn = 0; turn < lanes && longest; turn += spacing) {
        int owner = (int)(warp_lane() - lane + turn);
        uint64_t its_first = __shfl_sync(WHOLE_WARP, first, owner);
        uint32_t its_count = __shfl_sync(WHOLE_WARP, count, owner);
        double sum =
            in_pieces >> owner & 1
                ? sum_of_pieces(it.piece_sums + its_first, its_count, lane, lanes)
                : sum_arcs<Score, WEIGHTED>(it, contributions, its_first, its_count, lane, lanes);
        sum = lanes_sum(sum, lanes);
        mine = lane == turn ? sum : mine;
    }
    return mine;
}

/* The same for short lists that lie end to end from `start`. The warp reads all their contributions
 * as one list, which takes the fewest cache lines, and then each lane adds up its own. */
template <class Score>
static __forceinline__ __device__ double sum_staged(const struct iteration &it,
                                                    const Score *contributions, uint64_t start,
                                                    uint32_t arcs, uint32_t first, uint32_t count)
{
    Score *staged = dynamic_shared<Score>() + it.near_contributions +
                    threadIdx.x / WARP_THREADS * it.staged_arcs;
    const uint32_t *sources = it.lists.sources + start;
    for (uint32_t i = warp_lane(); i < arcs; i += STAGED_PER_LANE * WARP_THREADS) {
        uint32_t from[STAGED_PER_LANE];
        Score offered[STAGED_PER_LANE];
#pragma unroll
        for (uint32_t j = 0; j < STAGED_PER_LANE; j++)
            from[j] = i + j * WARP_THREADS < arcs ? __ldcs(sources + i + j * WARP_THREADS) : 0;
#pragma unroll
        for (uint32_t j = 0; j < STAGED_PER_LANE; j++)
            offered[j] = __ldg(contributions + from[j]);
#pragma unroll
        for (uint32_t j = 0; j < STAGED_PER_LANE; j++)
            if (i + j * WARP_THREADS < arcs)
                staged[i + j * WARP_THREADS] = offered[j];
    }
    __syncwarp(WHOLE_WARP);
    double sum = 0;
#pragma unroll 4
    for (uint32_t i = 0; i < count; i++)
        sum += staged[first + i];
    __syncwarp(WHOLE_WARP);
    return sum;
}
