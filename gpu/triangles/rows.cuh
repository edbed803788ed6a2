/* From a count for each edge of a dag to the rows of jobs/triangles/triangles.h, sorted on the card
 * so that only the rows asked for are copied. */
#pragma once

#include "gpu/triangles/dag.cuh"

uint64_t rows_scratch_bytes(const struct graph *graph, enum triangle_detail per);

/* No vertex has more triangles than `total`. */
void rows_of_vertices(struct gpu_stream *stream, const struct dag *dag, struct id_places ids,
                      const uint32_t *per_edge, uint64_t total, struct chunk *rows);

void rows_of_edges(struct gpu_stream *stream, const struct adjacency *graph, const struct dag *dag,
                   struct id_places ids, const uint32_t *per_edge, struct chunk *rows);
