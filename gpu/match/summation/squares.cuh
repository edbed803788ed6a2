/* 4-cycles from wedge counts (Chiba and Nishizeki, 1985): SUM_SQUARES, and the sums that weight
 * each cycle by its edges. */
#pragma once

#include "gpu/match/summation/pass.cuh"

struct squares_view {
    struct dag dag;
    struct ordered_csr csr;
    const uint32_t *weights; /* By the dag's edges, or NULL to count the cycles. */
    uint64_t *wedges;        /* [vertices]: how many end at each. */
    uint64_t *task_starts;   /* [vertices + 1], for the vertices that need a block. */
    uint32_t warp_wedges, counters;
    struct wide_sum *total;
};

bool squares_step(struct gpu_stream *stream, struct pass *pass, struct squares_view *view);
uint64_t squares_bytes(const struct graph *graph);
