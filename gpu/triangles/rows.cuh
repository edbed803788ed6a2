/* From the counts at a dag's vertices or edges to the rows of jobs/triangles/triangles.h. Only the
 * rows that may be among those asked for are sorted, and only those asked for are copied. */
#pragma once

#include "gpu/triangles/dag.cuh"

uint64_t rows_scratch_bytes(const struct graph *graph, enum triangle_detail per);

/* No vertex has more triangles than `total`. */
void rows_of_vertices(struct gpu_stream *stream, const struct adjacency *graph,
                      const struct dag *dag, struct id_places ids, const uint64_t *per_vertex,
                      uint64_t total, struct chunk *rows);

void rows_of_edges(struct gpu_stream *stream, const struct adjacency *graph, const struct dag *dag,
                   struct id_places ids, const uint32_t *per_edge, struct chunk *rows);
