/* Our sort for 64-bit keys, after Chen, Qin, Xie, Zhao and Heng (2009): split the keys by range
 * into buckets that fit shared memory, and sort each there. A sample shows which of two ways of
 * splitting suits the input. */
#pragma once

#include "gpu/sort/primitives.cuh"
#include "gpu/sort/records.cuh"

/* Sorts the keys as they are after the bits of `flip` are flipped. `tags`, unless NULL, must rise;
 * they move with their keys, and equal keys keep their order. `count` is below 2^31. Waits, and
 * returns whether the input was nearly sorted. */
bool adaptive_sort(struct gpu_stream *stream, double_array<uint64_t> *keys,
                   double_array<uint32_t> *tags, uint32_t count, uint64_t flip);
uint64_t adaptive_sort_bytes(const struct tuning *tuning, uint64_t count);

static inline bool own_sort_is_faster(const struct tuning *tuning, uint64_t count)
{
    return count >= tuning->own_sort_keys;
}

/* Keys with rising tags, by whichever of our sort and the radix sort is faster for them. The
 * scratch is at most adaptive_sort_bytes() and primitive_scratch_bytes() together. */
void sort_numbered(struct gpu_stream *stream, double_array<uint64_t> *keys,
                   double_array<uint32_t> *tags, uint32_t count);
void sort_numbered(struct gpu_stream *stream, double_array<uint32_t> *keys,
                   double_array<uint32_t> *tags, uint32_t count);

/* split.cu, for any input. `spare` is scratch of the same size. */
void sort_by_splitting(struct gpu_stream *stream, struct records records, struct records spare,
                       uint32_t count);
uint64_t splitting_bytes(const struct tuning *tuning, uint64_t count);

/* outliers.cu. Leaves the result in `spare`; or returns false, having changed only `spare`, if the
 * input turns out not to be nearly sorted. */
bool sort_by_outliers(struct gpu_stream *stream, struct records records, struct records spare,
                      uint32_t count);
uint64_t outliers_bytes(const struct tuning *tuning, uint64_t count);
