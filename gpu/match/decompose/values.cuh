/* A decomposition's nodes on the card: see query/decompose/program.h. */
#pragma once

#include "gpu/match/indexes.cuh"
#include "gpu/match/wide.cuh"

extern "C" {
#include "jobs/match/evaluation.h"
}

/* Node 0 has none of these. */
struct node_view {
    const uint64_t *offsets; /* Of lists: [vertices + 1] */
    const uint64_t *middles; /* Where each list passes its own vertex. */
    const uint32_t *ids;
    void *values;
};

#define NO_ENTRY UINT64_MAX

static inline __device__ uint64_t entry_of(const struct node_view &lists, uint32_t from,
                                           uint32_t to)
{
    uint64_t first = to < from ? lists.offsets[from] : lists.middles[from];
    uint64_t end = to < from ? lists.middles[from] : lists.offsets[from + 1];
    uint32_t place = span_find({lists.ids + first, (uint32_t)(end - first)}, to);
    return place == NOT_FOUND ? NO_ENTRY : first + place;
}

/* As lanes_sum(). */
static inline __device__ uint128_t lanes_sum_wide(uint128_t amount, uint32_t lanes)
{
    if (!__ballot_sync(WHOLE_WARP, amount >> 58 != 0))
        return lanes_sum((uint64_t)amount, lanes);
    uint128_t sum = 0;
#pragma unroll 1
    for (int shift = 0; shift < 128; shift += 32)
        sum += (uint128_t)lanes_sum<uint64_t>((uint32_t)(amount >> shift), lanes) << shift;
    return sum;
}

static inline __device__ void warp_add_wide(uint128_t *sum, uint128_t amount)
{
    amount = lanes_sum_wide(amount, WARP_THREADS);
    if (warp_lane() == 0)
        atomic_add_wide(sum, amount);
}

/* Adds to a core's value at a program's ends. `x` is needed only if it is one of them. */
static inline __device__ void add_to_result(const struct node_view &result, const uint8_t *ends,
                                            const uint32_t *fixed, uint32_t x, uint128_t amount)
{
    uint32_t first = ends[0] == AT_X ? x : fixed[ends[0]];
    if (ends[1] == NOWHERE)
        atomic_add_wide((uint128_t *)result.values + first, amount);
    else
        post_add((uint64_t *)result.values +
                     entry_of(result, first, ends[1] == AT_X ? x : fixed[ends[1]]),
                 (uint64_t)amount);
}

struct node_record {
    struct node_view view;
    uint64_t entries; /* Of lists. */
    struct arrays arrays;
};

/* What making a node reads and writes. */
struct workbench {
    const struct decomposition *plan;
    const struct match_query *query;
    struct graph *graph;
    struct match_indexes indexes;
    struct node_record *records; /* On the host, by node. */
    struct node_view *views;     /* Their views, on the card. */
    uint128_t *totals;           /* [MAX_TOTALS], on the card. */
};
