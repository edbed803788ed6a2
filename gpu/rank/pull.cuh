/* The derived forms that PageRank reads: the arcs into each vertex. Vertices are numbered as for
 * triangles, hubs first and the rest in connected cells, so the scores that are read most often, or
 * together, share cache lines. */
#pragma once

#include "gpu/graph/graph.cuh"
#include "gpu/memory/form.cuh"

struct pull_lists {
    uint32_t vertices;
    const uint32_t *vertex_at, *rank_of;
    const uint32_t *out_degrees;
    const uint64_t *offsets; /* [vertices + 1] */
    const uint32_t *sources; /* [arcs], sorted in each list. */
    uint64_t arcs;

    /* A list of more than piece_arcs is summed in pieces, so that a hub is shared among warps. */
    uint32_t piece_arcs;
    const uint64_t *piece_starts; /* [vertices + 1] */
    const struct piece *pieces;
    uint64_t piece_count;
};

struct piece {
    uint64_t first_arc;
    uint32_t arcs;
};

struct pull_weights {
    const double *chances;       /* By arc: its share of the weight that leaves its source. */
    const uint32_t *out_degrees; /* 1, or 0 where no weight leaves. */
};

struct form_cost pull_lists_cost(const struct tuning *tuning, const struct graph *graph);
struct form_cost pull_weights_cost(const struct graph *graph);
uint64_t pull_piece_bound(const struct tuning *tuning, const struct graph *graph);

/* Each adds its arrays to `kept`. */
struct pull_lists pull_lists_build(struct gpu_lane *lane, const struct gpu_graph *graph,
                                   struct arrays *kept);
struct pull_weights pull_weights_build(struct gpu_lane *lane, const struct gpu_graph *graph,
                                       const struct pull_lists *lists, const double *weights,
                                       struct arrays *kept);
