/* One call of CUB each. Other code includes primitives.cuh. */
#pragma once

#include "gpu/memory/arrays.cuh"

/* Two arrays of one size. A step reads `current`, may use both, and leaves its result in
 * `current`, which can then be either of the two. */
template <class T> struct double_array {
    T *current, *spare;
};

template <class T>
static double_array<T> double_array_add(struct gpu_stream *stream, struct arrays *arrays,
                                        uint64_t count)
{
    T *current = arrays_add<T>(stream, arrays, count);
    return {current, arrays_add<T>(stream, arrays, count)};
}

/* Bounds the scratch that any sort, scan or selection takes for `count` items. */
static inline uint64_t primitive_scratch_bytes(uint64_t count)
{
    return count / 2 + (64 << 10);
}

/* Rising and stable, by the low `bits` bits of the keys, other than the lowest `ignored_bits`.
 * cub.cu lists the types that there is code for. */
template <class Key>
void sort_keys(struct gpu_stream *stream, double_array<Key> *keys, uint64_t count, int bits,
               int ignored_bits = 0);
template <class Key, class Value>
void sort_pairs(struct gpu_stream *stream, double_array<Key> *keys, double_array<Value> *values,
                uint64_t count, int bits);

#define ABSENT UINT64_MAX

/* The rest are for primitives.cu. Their counts are ints because CUB's own are in most releases of
 * CUDA 12, which would cut a longer one short without a warning. */
void cub_exclusive_sum(struct gpu_stream *stream, uint64_t *values, int count);

/* These wait, keep the order, and return how many items they kept. */
uint64_t cub_drop_absent(struct gpu_stream *stream, const uint64_t *values, int count,
                         uint64_t *kept);
uint64_t cub_drop_repeats(struct gpu_stream *stream, uint64_t *sorted, int count, uint64_t *kept);
/* The first flag has the index `first`. */
uint64_t cub_flagged_indices(struct gpu_stream *stream, const uint8_t *flags, uint64_t first,
                             int count, uint64_t *indices);
