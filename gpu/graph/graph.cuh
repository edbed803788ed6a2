/* A graph on the card, and the ways to make one. */
#pragma once

#include "gpu/graph/version.cuh"

struct gpu_graph {
    struct graph base;
    struct gpu_version *version;
};

static inline const struct adjacency &lists_of(const struct graph *graph)
{
    return ((const struct gpu_graph *)graph)->version->lists;
}

/* Takes over `version`, which is NULL if the stream has failed, and ends the stream's call. NULL on
 * failure. */
struct graph *graph_of_version(struct gpu_stream *stream, struct gpu_version *version);

/* Edges on the card, in any order, loops and repeats included. */
struct raw_edges {
    const struct edge *edges;
    uint64_t count;
    uint32_t vertices;
    bool directed;
};

/* Adds the CSR's arrays to `kept`. The estimate includes the raw edges. */
struct csr csr_from_edges(struct gpu_stream *stream, struct raw_edges raw, struct arrays *kept);
uint64_t csr_from_edges_bytes(const struct tuning *tuning, struct raw_edges raw);

/* Frees `scratch`, which holds the raw edges, and ends the stream's call. NULL on failure. */
struct graph *graph_from_edges(struct gpu_stream *stream, struct raw_edges raw,
                               struct arrays *scratch);

uint64_t gpu_build_bytes(struct engine *engine, const struct edge_list *edges);
struct graph *gpu_build(struct stream *stream, const struct edge_list *edges, struct error *err);
uint64_t gpu_generate_bytes(struct engine *engine, const struct generator *generator);
struct graph *gpu_generate(struct stream *stream, const struct generator *generator,
                           struct error *err);
void gpu_graph_free(struct engine *engine, struct graph *graph);
