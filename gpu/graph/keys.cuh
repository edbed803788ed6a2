/* An arc as one sortable number: its row above its column, each in `bits` bits. Sorting the keys
 * gives sorted lists, and no radix pass is spent on bits that no vertex uses. */
#pragma once

#include "gpu/kernel.cuh"
#include "gpu/sort/primitives.cuh"

static inline int vertex_bits(uint32_t vertices)
{
    return bits_for(vertices ? vertices - 1 : 0);
}

static inline __host__ __device__ uint64_t arc_key(uint32_t row, uint32_t column, int bits)
{
    return (uint64_t)row << bits | column;
}

static inline __host__ __device__ uint32_t key_row(uint64_t key, int bits)
{
    return (uint32_t)(key >> bits);
}

static inline __host__ __device__ uint32_t key_column(uint64_t key, int bits)
{
    return (uint32_t)key & ((1U << bits) - 1);
}

/* Sorts fewer than 2^31 keys of `key_bits` bits, drops repeats, and returns how many are left. */
uint64_t sort_distinct(struct gpu_stream *stream, double_array<uint64_t> *keys, uint64_t count,
                       int key_bits);
uint64_t sort_distinct_bytes(const struct tuning *tuning, uint64_t count);

/* Sets offsets[row] to `base` plus the number of sorted keys in earlier rows, for the rows from
 * `first_row` to before `end_row`. */
void offsets_from_keys(struct gpu_stream *stream, const uint64_t *keys, uint64_t count, int bits,
                       uint64_t first_row, uint64_t end_row, uint64_t base, uint64_t *offsets);

/* `rows` may be NULL. */
void unpack_keys(struct gpu_stream *stream, const uint64_t *keys, uint64_t count, int bits,
                 uint32_t *rows, uint32_t *columns);
