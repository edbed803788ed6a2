/* The indexes that PageRank reads: the arcs into each vertex. Vertices are numbered as for
 * triangles, hubs first and the rest in connected cells, so the scores that are read most often, or
 * together, share cache lines. */
#pragma once

#include "gpu/graph/graph.cuh"
#include "gpu/memory/index.cuh"

enum { MAX_SOURCE_TILES = 32 };

struct pull_csr {
    uint32_t vertices, heavy; /* No vertex from `heavy` on has a high degree. */
    const uint32_t *vertex_at, *number_of;
    const uint32_t *out_degrees;
    const uint64_t *offsets; /* [vertices + 1] */
    const uint32_t *sources; /* [arcs], sorted in each list. */
    uint64_t arcs;

    /* A list of more than long_arcs is summed in pieces. That splits a hub among warps, and lets
     * the arcs from each of the first tiles of vertices be summed together, from shared memory. */
    uint32_t long_arcs, piece_arcs, tile_vertices, tiles;
    const uint64_t *piece_starts; /* [vertices + 1]: where each list's pieces have their sums. */
    const struct piece *pieces;   /* Those from anywhere, as tile 0; then each tile's. */
    uint64_t tile_starts[MAX_SOURCE_TILES + 2];
    uint64_t piece_count;
};

struct alignas(16) piece {
    uint64_t first_arc;
    uint32_t arcs, sum;
};

struct pull_weights {
    const double *probabilities; /* By arc: its fraction of the weight that leaves its source. */
    const uint32_t *out_degrees; /* 1, or 0 where no weight leaves. */
};

static inline uint64_t contribution_cache_bytes(const struct gpu_engine *engine)
{
    return smaller(engine->tuning.near_offer_bytes, engine->shared_bytes);
}

struct index_cost pull_csr_cost(const struct tuning *tuning, const struct graph *graph);
struct index_cost pull_weights_cost(const struct graph *graph);
uint64_t pull_piece_bound(const struct tuning *tuning, const struct graph *graph);

/* Each adds its arrays to `kept`. */
struct pull_csr pull_csr_build(struct gpu_stream *stream, const struct graph *graph,
                               struct arrays *kept);
struct pull_weights pull_weights_build(struct gpu_stream *stream, const struct graph *graph,
                                       const struct pull_csr *pull, const double *weights,
                                       struct arrays *kept);
