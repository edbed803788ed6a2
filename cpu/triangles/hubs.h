/* The lists of a dag's first vertices as rows of bits, for as long as they are dense enough to
 * gain by it. By degree these are the hubs, at which most edges of a skewed graph end. */
#pragma once

#include "cpu/sets/bitset.h"
#include "cpu/triangles/dag.h"

struct hub_rows {
    struct cpu_index index;
    uint32_t count;
    uint32_t *words;
};

/* A list holds only lower numbers, so the matrix is a staircase: row v has blocks_through(v). */
static inline uint64_t hub_words_before(uint64_t vertex)
{
    uint64_t step = vertex / BLOCK_BITS;
    return (BLOCK_BITS * step / 2 + vertex % BLOCK_BITS) * (step + 1) * BLOCK_WORDS;
}

static inline uint32_t *hub_row(const struct hub_rows *hubs, uint32_t vertex)
{
    return hubs->words + hub_words_before(vertex);
}

/* 0 if the graph has the rows already. */
uint64_t hub_rows_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                        enum triangle_orientation orientation);
const struct hub_rows *hub_rows_get(struct call *call, struct cpu_graph *graph,
                                    enum triangle_orientation orientation, const struct dag *dag);
