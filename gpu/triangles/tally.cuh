/* Crediting each triangle to its sides or to its vertices.
 *
 * A block keeps the counts of one range of vertices in shared memory: the hubs, or those near the
 * edges in hand. They take most of the credits, which would queue up in device memory. */
#pragma once

#include "gpu/kernel.cuh"

/* By the dag's numbers. At most one is not NULL. */
struct credits {
    uint32_t *per_edge;
    uint64_t *per_vertex;
};

/* Clears the highest bit that is set, and returns its number. */
static __forceinline__ __device__ uint32_t take_highest_bit(uint32_t *bits)
{
    uint32_t bit = 31 - __clz((int)*bits);
    *bits ^= 1U << bit;
    return bit;
}

/* Vertex numbers wrap round, so the range may start before 0. A block cannot find 2^32 triangles at
 * one vertex in a slice. */
struct tally {
    uint32_t *near; /* [count], in shared memory. */
    uint32_t first, count;
    uint64_t *per_vertex;
};

/* The whole block calls this, and must pass a barrier before it adds anything. */
static inline __device__ void tally_clear(const struct tally &tally)
{
    for (uint32_t i = threadIdx.x; i < tally.count; i += blockDim.x)
        tally.near[i] = 0;
}

static inline __device__ void tally_add(const struct tally &tally, uint32_t vertex, uint32_t amount)
{
    if (vertex - tally.first < tally.count)
        atomicAdd(&tally.near[vertex - tally.first], amount);
    else
        post_add(&tally.per_vertex[vertex], amount);
}

/* Adds 1 to vertex `first` + i for each bit i. The 32 must be all within the range, or all not. */
static inline __device__ void tally_add_bits(const struct tally &tally, uint32_t first,
                                             uint32_t bits)
{
    if (first - tally.first < tally.count) {
        for (uint32_t *counters = tally.near + (first - tally.first); bits;)
            atomicAdd(&counters[take_highest_bit(&bits)], 1U);
    } else {
        while (bits)
            post_add(&tally.per_vertex[first + take_highest_bit(&bits)], 1);
    }
}

/* Moves the counts to device memory, and leaves zeros. The whole block calls this, after a barrier
 * since the last addition. */
static inline __device__ void tally_flush(const struct tally &tally)
{
    for (uint32_t i = threadIdx.x; i < tally.count; i += blockDim.x) {
        if (uint32_t amount = tally.near[i]) {
            post_add(&tally.per_vertex[tally.first + i], amount);
            tally.near[i] = 0;
        }
    }
}
