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

/* The transposed matrix has, for each hub, the later hubs that list it. It is stored from the hub's
 * own block on, so the words of earlier blocks are another column's. */
static inline uint32_t *hub_column(const struct hub_rows *columns, uint32_t vertex)
{
    uint64_t blocks = blocks_through(columns->count - 1);
    return columns->words + (vertex * (blocks + 1) - vertex / BLOCK_BITS) * BLOCK_WORDS -
           hub_words_before(vertex);
}

/* Each is 0 if the graph has that index already. */
uint64_t hub_columns_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                           enum triangle_orientation orientation);
uint64_t hub_rows_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                        enum triangle_orientation orientation);
const struct hub_rows *hub_rows_get(struct call *call, struct cpu_graph *graph,
                                    enum triangle_orientation orientation, const struct dag *dag);
const struct hub_rows *hub_columns_get(struct call *call, struct cpu_graph *graph,
                                       enum triangle_orientation orientation,
                                       const struct dag *dag);
