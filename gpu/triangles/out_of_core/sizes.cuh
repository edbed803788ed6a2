/* How large the blocks of strips.cuh are. Only the graph's sizes, its working memory and the tuning
 * decide that, so all ranks cut alike. */
#pragma once

#include "gpu/stream.cuh"

extern "C" {
#include "graph/out_of_core/graph.h"
}

enum {
    MAX_PARTS = 64,
    /* A strip ends early if it has fewer edges for each vertex, or fewer than there are parts. */
    STRIP_EDGES_PER_VERTEX = 8,
    /* The image's arcs go to the card this many strips' worth at a time. Half of them are kept. */
    WINDOW_STRIPS = 2,
};

struct block_sizes {
    uint64_t strip_edges; /* The most in one. It has room for any oriented list. */
    uint64_t job_bytes;   /* The most that building or counting takes on the card. */
};

struct block_sizes block_sizes_of(const struct tuning *tuning,
                                  const struct out_of_core_graph *graph);

/* `linked` is how many vertices have neighbours. */
uint32_t choose_parts(const struct tuning *tuning, const struct graph *graph,
                      struct block_sizes sizes, uint32_t linked);
