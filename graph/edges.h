/* Edges as they arrive, before an engine cleans and sorts them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Leaves the top bit of a vertex number free for sentinels. */
#define MAX_VERTICES 0x7fffffffU

struct edge {
    uint32_t source, target;
};

struct edge_block {
    struct edge *edges;
    size_t count;
};

/* In any order, loops and repeats included. Every vertex number is below `vertices`. */
struct edge_list {
    struct edge_block *blocks;
    size_t block_count;
    uint64_t count; /* Over all blocks. */
    uint32_t vertices;
    bool directed;
};
