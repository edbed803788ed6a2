/* A count of triangles as a part of another job. */
#pragma once

#include "gpu/stream.cuh"

extern "C" {
#include "jobs/triangles/triangles.h"
}

uint64_t gpu_triangles_bytes(struct engine *engine, struct graph *graph,
                             const struct triangle_query *query);
struct triangle_run *gpu_triangles_prepare(struct stream *stream, struct graph *graph,
                                           const struct triangle_query *query, struct error *err);
bool gpu_triangles_run(struct stream *stream, struct triangle_run *run, uint64_t *next,
                       uint64_t end, struct error *err);
void gpu_triangles_free(struct stream *stream, struct triangle_run *run);

/* The triangles at each edge of the dag, once every unit has run. NULL for PER_GRAPH. */
const uint32_t *gpu_triangles_per_edge(const struct triangle_run *run);
