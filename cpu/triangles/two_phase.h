/* STRATEGY_TWO_PHASE: sorts the edges into a bin for each method, and then runs each bin. Edges
 * that can have no triangle go into none. */
#pragma once

#include "cpu/triangles/method.h"

enum { BIN_COUNT = METHOD_NONE };

struct binned_edge {
    uint32_t source, position;
};

struct bins {
    struct binned_edge *edges; /* Each bin keeps the dag's order. */
    uint64_t starts[BIN_COUNT + 1];
};

/* The peak, scratch included. */
uint64_t two_phase_bytes(const struct cpu_tuning *tuning, uint64_t edges);
bool two_phase_sort(struct call *call, struct arrays *kept, const struct csr *csr,
                    uint32_t search_ratio, struct bins *bins);

/* Counts at bins->edges[begin, end). */
void two_phase_count(struct counter *counter, const struct bins *bins, uint64_t begin,
                     uint64_t end);
