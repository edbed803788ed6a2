/* The index that weighted PageRank reads beside the pull CSR. */
#pragma once

#include "gpu/pagerank/pull.cuh"

extern "C" {
#include "jobs/pagerank/pagerank.h"
}

struct pull_weights {
    const double *probabilities; /* By arc: its fraction of the weight that leaves its source. */
    const uint32_t *out_degrees; /* 1, or 0 where no weight leaves. */

    /* Only for the next version's index. */
    const double *of_edge; /* In the order of graph_edges(). */
    uint64_t ordering;     /* That of the pull CSR. */
    uint32_t vertices;
};

struct index_cost pull_weights_cost(const struct graph *graph);

/* Adds its arrays to `kept`. Where `earlier` has an index, and the query its `weight_column`, only
 * the weights of the logged edges come from the host. */
struct pull_weights pull_weights_build(struct gpu_stream *stream, const struct graph *graph,
                                       const struct pull_csr *pull,
                                       const struct pagerank_query *query,
                                       const struct inherited &earlier, struct arrays *kept);
