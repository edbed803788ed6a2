/* The order of the ids (graph/id_places.h) on the card. */
#pragma once

#include "gpu/graph/adjacency.cuh"
#include "gpu/memory/index.cuh"

extern "C" {
#include "graph/id_places.h"
}

inline const struct index_type places_index = {"id places"};

/* Looks up either of the two arrays. */
static inline __device__ uint32_t map_vertex(const uint32_t *map, uint32_t vertex)
{
    return map ? map[vertex] : vertex;
}

static inline uint64_t places_bytes(const struct graph *graph)
{
    return indexes_peek(&graph->indexes, &places_index, 0)
               ? 0
               : 2 * (graph->vertices * sizeof(uint32_t) + BLOCK_ALIGNMENT);
}

static inline struct id_places places_get(struct gpu_stream *stream, struct graph *graph,
                                          struct id_places host)
{
    if (!host.vertex_at)
        return {};
    return gpu_index_view(stream, graph, &places_index, 0, [&](struct arrays *kept) {
        return id_places{index_copy(stream, kept, host.vertex_at, graph->vertices),
                         index_copy(stream, kept, host.place_of, graph->vertices)};
    });
}
