/* The kernels of the bitmap strategy; plan.cuh explains the method. */
#pragma once

#include "gpu/slice.cuh"
#include "gpu/triangles/plan.cuh"

/* Runs a slice of the plan's tasks. A visit knows its source only by the first chunk of its list,
 * so with `credits.per_vertex` the sources are credited in `per_list`, which has a count for each
 * chunk. */
struct slice_result bitmap_run(struct gpu_stream *stream, const struct dag *dag,
                               const struct bitmap_plan *plan, uint64_t first, uint64_t end,
                               struct credits credits, uint64_t *per_list);

/* Moves the counts of `per_list` to their vertices. */
void bitmap_credit_sources(struct gpu_stream *stream, const struct dag *dag,
                           const struct bitmap_plan *plan, uint64_t *per_list,
                           uint64_t *per_vertex);
