/* The indexes that PageRank reads: the arcs into each vertex. Vertices are numbered as for
 * triangles, hubs first and the rest in connected cells, so the scores that are read most often, or
 * together, share cache lines. An updated graph keeps an earlier version's order for a while, with
 * its new vertices last. */
#pragma once

#include "gpu/graph/graph.cuh"
#include "gpu/update/inheritance.cuh"

enum { MAX_SOURCE_TILES = 32 };

struct pull_csr {
    uint32_t vertices, heavy; /* No vertex from `heavy` on had a high degree when it was ordered. */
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

    uint64_t ordering; /* The same only for those that number their common vertices alike. */
    uint64_t drift;    /* The edges that batches have named since the order was found. */
};

struct alignas(16) piece {
    uint64_t first_arc;
    uint32_t arcs, sum;
};

/* Where the arc is among the sources, or would be. */
static inline __device__ uint64_t pull_position(const struct pull_csr &pull, uint32_t to,
                                                uint32_t from)
{
    if (to >= pull.vertices)
        return pull.arcs;
    uint64_t start = pull.offsets[to];
    return start +
           count_below(pull.sources + start, (uint32_t)(pull.offsets[to + 1] - start), from);
}

static inline uint64_t contribution_cache_bytes(const struct gpu_engine *engine)
{
    return smaller(engine->tuning.near_offer_bytes, engine->shared_bytes);
}

struct index_cost pull_csr_cost(const struct tuning *tuning, const struct graph *graph);
uint64_t pull_piece_bound(const struct tuning *tuning, const struct graph *graph);

/* Adds its arrays to `kept`. It starts from the index of `earlier`, if there is one whose order is
 * recent enough. */
struct pull_csr pull_csr_build(struct gpu_stream *stream, const struct graph *graph,
                               const struct inherited &earlier, struct arrays *kept);
