/* A graph on the card, and the two ways to make one. */
#pragma once

#include "gpu/kernel.cuh"
#include "gpu/memory/arrays.cuh"

/* Sorted lists without loops or repeats: both directions of an undirected edge, or the arcs that
 * leave each vertex of a directed graph. */
struct adjacency {
    const uint64_t *offsets;    /* [vertices + 1] */
    const uint32_t *neighbours; /* [arcs] */
    uint64_t arcs;
    uint32_t vertices;
    bool directed;
};

struct gpu_graph {
    struct graph base;
    struct adjacency adjacency;
    struct arrays arrays;
};

static inline __device__ struct span neighbours_of(const struct adjacency &graph, uint32_t vertex)
{
    uint64_t start = graph.offsets[vertex];
    return {graph.neighbours + start, (uint32_t)(graph.offsets[vertex + 1] - start)};
}

/* Edges on the card, in any order, loops and repeats included. */
struct raw_edges {
    const struct edge *edges;
    uint64_t count;
    uint32_t vertices;
    bool directed;
};

/* What graph_from_edges() takes, the raw edges included. */
uint64_t graph_from_edges_bytes(const struct tuning *tuning, struct raw_edges raw);
/* Frees `scratch`, which holds the raw edges, and ends the lane's call. NULL on failure. */
struct graph *graph_from_edges(struct gpu_lane *lane, struct raw_edges raw, struct arrays *scratch);

/* A directed graph with direction ignored, as a form: adds its arrays to `kept`. */
uint64_t undirected_bytes(const struct tuning *tuning, const struct graph *graph);
struct adjacency undirected_build(struct gpu_lane *lane, struct adjacency directed,
                                  struct arrays *kept);

uint64_t gpu_build_bytes(struct engine *engine, const struct edge_list *edges);
struct graph *gpu_build(struct lane *lane, const struct edge_list *edges, struct error *err);
uint64_t gpu_generate_bytes(struct engine *engine, const struct generator *generator);
struct graph *gpu_generate(struct lane *lane, const struct generator *generator, struct error *err);
void gpu_graph_free(struct engine *engine, struct graph *graph);
bool gpu_graph_edges(struct lane *lane, const struct graph *graph, struct edge *edges,
                     struct error *err);
