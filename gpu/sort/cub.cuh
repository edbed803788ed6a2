/* One call of CUB each, for primitives.cu. The counts are ints because CUB's own are in most
 * releases of CUDA 12, which would cut a longer one short without a warning. */
#pragma once

#include "gpu/sort/primitives.cuh"

void cub_exclusive_sum(struct gpu_stream *stream, uint64_t *values, int count);

/* These wait, keep the order, and return how many items they kept. */
uint64_t cub_drop_absent(struct gpu_stream *stream, const uint64_t *values, int count,
                         uint64_t *kept);
uint64_t cub_drop_repeats(struct gpu_stream *stream, uint64_t *sorted, int count, uint64_t *kept);
/* The first flag has the index `first`. */
uint64_t cub_flagged_indices(struct gpu_stream *stream, const uint8_t *flags, uint64_t first,
                             int count, uint64_t *indices);
