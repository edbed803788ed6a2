/* Scans and selections over whole device arrays, and the sorts of cub.cuh. */
#pragma once

#include "gpu/sort/cub.cuh"

/* Replaces each value by the sum of those before it. Beyond tuning.cub_items, it waits. */
void exclusive_sum(struct gpu_stream *stream, uint64_t *values, uint64_t count);

/* These wait, keep the order, and return how many items they kept. */
uint64_t drop_absent(struct gpu_stream *stream, const uint64_t *values, uint64_t count,
                     uint64_t *kept);
uint64_t drop_repeats(struct gpu_stream *stream, double_array<uint64_t> *sorted, uint64_t count);
uint64_t flagged_indices(struct gpu_stream *stream, const uint8_t *flags, uint64_t count,
                         uint64_t *indices);
