/* The indexes that PageRank reads of an out-of-core graph, all in host memory. Vertices keep their
 * numbers, so the arcs into those of an undirected graph are the image itself. */
#pragma once

#include "gpu/stream.cuh"

extern "C" {
#include "graph/out_of_core/graph.h"
#include "jobs/pagerank/pagerank.h"
}

struct out_of_core_pull {
    const struct graph_image *in_arcs;
    /* By in-arc: its fraction of the weight that leaves its source. NULL without weights. */
    const double *probabilities;
    const uint32_t *out_degrees; /* With weights 1, or 0 where none leaves. */
};

struct out_of_core_pull out_of_core_pull_get(struct gpu_stream *stream,
                                             struct out_of_core_graph *graph,
                                             const struct pagerank_query *query);
/* What that takes of the card for a while. */
uint64_t out_of_core_pull_bytes(const struct tuning *tuning, const struct out_of_core_graph *graph);
