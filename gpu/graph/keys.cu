#include "gpu/graph/keys.cuh"

#include "gpu/sort/sort.cuh"

uint64_t sort_distinct(struct gpu_stream *stream, double_array<uint64_t> *keys, uint64_t count,
                       int key_bits)
{
    if (own_sort_is_faster(stream->tuning, count) && !stream->failed)
        adaptive_sort(stream, keys, NULL, (uint32_t)count, 0);
    else
        sort_keys(stream, keys, count, key_bits);
    return drop_repeats(stream, keys, count);
}

uint64_t sort_distinct_bytes(const struct tuning *tuning, uint64_t count)
{
    return larger(own_sort_is_faster(tuning, count) ? adaptive_sort_bytes(tuning, count) : 0,
                  primitive_scratch_bytes(count));
}

static __global__ void find_offsets(const uint64_t *keys, uint64_t count, int bits,
                                    uint64_t first_row, uint64_t end_row, uint64_t base,
                                    uint64_t *offsets)
{
    uint64_t row = first_row + thread_index();
    if (row < end_row)
        offsets[row] = base + count_below(keys, count, row << bits);
}

void offsets_from_keys(struct gpu_stream *stream, const uint64_t *keys, uint64_t count, int bits,
                       uint64_t first_row, uint64_t end_row, uint64_t base, uint64_t *offsets)
{
    launch_each(stream, find_offsets, end_row - first_row, keys, count, bits, first_row, end_row,
                base, offsets);
}

static __global__ void unpack(const uint64_t *keys, uint64_t count, int bits, uint32_t *rows,
                              uint32_t *columns)
{
    uint64_t i = thread_index();
    if (i >= count)
        return;
    columns[i] = key_column(keys[i], bits);
    if (rows)
        rows[i] = key_row(keys[i], bits);
}

void unpack_keys(struct gpu_stream *stream, const uint64_t *keys, uint64_t count, int bits,
                 uint32_t *rows, uint32_t *columns)
{
    launch_each(stream, unpack, count, keys, count, bits, rows, columns);
}
