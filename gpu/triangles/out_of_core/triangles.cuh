/* The triangle functions of struct out_of_core_ops; see graph/out_of_core/graph.h. strips.cuh has
 * the method. */
#pragma once

#include "gpu/stream.cuh"

uint64_t gpu_out_of_core_triangles_bytes(struct engine *engine, struct graph *graph,
                                         const struct triangle_query *query);
struct triangle_run *gpu_out_of_core_triangles_prepare(struct stream *stream, struct graph *graph,
                                                       const struct triangle_query *query,
                                                       struct error *err);
bool gpu_out_of_core_triangles_run(struct stream *stream, struct triangle_run *run, uint64_t *next,
                                   uint64_t end, struct error *err);
void gpu_out_of_core_triangles_free(struct stream *stream, struct triangle_run *run);
