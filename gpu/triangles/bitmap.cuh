/* The kernels of the bitmap strategy; plan.cuh explains the method. */
#pragma once

#include "gpu/slice.cuh"
#include "gpu/triangles/plan.cuh"

/* Runs a slice of the plan's tasks. `per_edge`, unless NULL, gains 1 at each side of each triangle
 * found. */
struct slice_result bitmap_run(struct gpu_stream *stream, const struct dag *dag,
                               const struct bitmap_plan *plan, uint64_t first, uint64_t end,
                               uint32_t *per_edge);
