/* SUM_PENTAGONS, from counts of wedges. */
#pragma once

#include "gpu/match/summation/pass.cuh"

struct wedge_slot {
    uint32_t end, wedges;
};

struct pentagons_view {
    struct dag dag;
    struct ordered_csr csr;
    uint64_t *table_starts; /* [vertices + 1] */
    struct wedge_slot *slots;
    struct batch batch;
    struct wide_sum *total;
};

struct pentagons {
    struct pentagons_view view;
    uint64_t capacity;
    uint64_t group_slots; /* A group is the vertices whose tables begin in one such range. */
    uint32_t group_end;
    struct task_range filling, closing;
    struct count surplus;
};

bool pentagons_step(struct gpu_stream *stream, struct pass *pass, struct pentagons *pentagons);
uint64_t pentagons_bytes(const struct graph *graph, uint64_t spare_bytes);
