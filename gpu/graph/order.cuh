/* The order by degree, in which no vertex has many neighbours before it. */
#pragma once

#include "gpu/graph/graph.cuh"

uint64_t order_scratch_bytes(uint32_t vertices);

/* Fills vertex_at[vertices] with a permutation, and returns how many vertices are heavy.
 * Those come first, by falling degree. The light ones follow, also by degree or, where they hold
 * most of a large graph, so that neighbours are near each other in memory. */
uint32_t order_by_degree(struct gpu_stream *stream, const struct numbered_arcs &arcs,
                         uint32_t *vertex_at);
