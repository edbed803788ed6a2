/* Edges as they arrive, before an engine cleans and sorts them. */
#pragma once

#include "runtime/portable.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Leaves the top bit of a vertex number free for sentinels. */
#define MAX_VERTICES 0x7fffffffU

struct edge {
    uint32_t source, target;
};

/* Keys rise in the order of graph_edges(). An undirected edge must have its lower end first. */
PORTABLE_FUNCTION uint64_t edge_key(struct edge edge)
{
    return (uint64_t)edge.source << 32 | edge.target;
}

struct edge_block {
    struct edge *edges;
    size_t count;

    /* Only while there is work left on the rows: see graph/rows.h. Either may be NULL. */
    struct edge *upper; /* The upper halves of 64-bit ids, whose lower halves are in `edges`. */
    double *weights;
};

/* In any order, loops and repeats included. Every vertex number is below `vertices`. */
struct edge_list {
    struct edge_block *blocks;
    size_t block_count;
    uint64_t count; /* Over all blocks. */
    uint32_t vertices;
    bool directed;
};
