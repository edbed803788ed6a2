/* Sorts, scans and selections over whole device arrays. */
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

/* Bounds the scratch that any of the functions below takes for `count` items. */
static inline uint64_t primitive_scratch_bytes(uint64_t count)
{
    return count / 2 + (64 << 10);
}

/* Rising and stable, by the low `bits` bits of the keys, other than the lowest `ignored_bits`. */
void sort_keys(struct gpu_stream *stream, double_array<uint64_t> *keys, uint64_t count, int bits,
               int ignored_bits = 0);
void sort_keys(struct gpu_stream *stream, double_array<uint32_t> *keys, uint64_t count, int bits);
void sort_pairs(struct gpu_stream *stream, double_array<uint32_t> *keys,
                double_array<uint32_t> *values, uint64_t count, int bits);
void sort_pairs(struct gpu_stream *stream, double_array<uint32_t> *keys,
                double_array<uint64_t> *values, uint64_t count, int bits);
void sort_pairs(struct gpu_stream *stream, double_array<uint64_t> *keys,
                double_array<uint32_t> *values, uint64_t count, int bits);

/* Replaces each value by the sum of those before it. Beyond tuning.cub_items, it waits. */
void exclusive_sum(struct gpu_stream *stream, uint64_t *values, uint64_t count);

#define ABSENT UINT64_MAX

/* These wait, keep the order, and return how many items they kept. */
uint64_t drop_absent(struct gpu_stream *stream, const uint64_t *values, uint64_t count,
                     uint64_t *kept);
uint64_t drop_repeats(struct gpu_stream *stream, double_array<uint64_t> *sorted, uint64_t count);
uint64_t flagged_indices(struct gpu_stream *stream, const uint8_t *flags, uint64_t count,
                         uint64_t *indices);
