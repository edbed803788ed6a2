/* gpu/sort/cub.cu on the C++ library. Like CUB, these take scratch from the pool, and
 * leave their result in either array with rubbish in the other. */
#include "gpu/sort/cub.cuh"

#include <algorithm>
#include <numeric>
#include <vector>

static bool take_scratch(struct gpu_stream *stream, uint64_t count)
{
    if (count == 0)
        return false;
    struct arrays scratch = {};
    arrays_add_bytes(stream, &scratch, primitive_scratch_bytes(count) / 2);
    arrays_free(stream, &scratch);
    return !stream->failed;
}

template <class T> static void permute(double_array<T> *array, const std::vector<uint64_t> &order)
{
    for (uint64_t i = 0; i < order.size(); i++)
        array->spare[i] = array->current[order[i]];
    if (order.size() % 2)
        std::copy_n(array->spare, order.size(), array->current);
    else
        std::swap(array->current, array->spare);
    memset(array->spare, 0xa5, order.size() * sizeof(T));
}

template <class Key, class Value>
static void sort_any(struct gpu_stream *stream, double_array<Key> *keys,
                     double_array<Value> *values, uint64_t count, int bits, int ignored_bits = 0)
{
    if (!take_scratch(stream, count))
        return;
    uint64_t mask = UINT64_MAX >> (64 - bits) & UINT64_MAX << ignored_bits;
    std::vector<uint64_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](uint64_t a, uint64_t b) {
        return (keys->current[a] & mask) < (keys->current[b] & mask);
    });
    permute(keys, order);
    if (values)
        permute(values, order);
}

template <class Key>
void sort_keys(struct gpu_stream *stream, double_array<Key> *keys, uint64_t count, int bits,
               int ignored_bits)
{
    sort_any<Key, uint32_t>(stream, keys, NULL, count, bits, ignored_bits);
}

template <class Key, class Value>
void sort_pairs(struct gpu_stream *stream, double_array<Key> *keys, double_array<Value> *values,
                uint64_t count, int bits)
{
    sort_any(stream, keys, values, count, bits);
}

using narrow = double_array<uint32_t>;
using wide = double_array<uint64_t>;
template void sort_keys(struct gpu_stream *, narrow *, uint64_t, int, int);
template void sort_keys(struct gpu_stream *, wide *, uint64_t, int, int);
template void sort_pairs(struct gpu_stream *, narrow *, narrow *, uint64_t, int);
template void sort_pairs(struct gpu_stream *, narrow *, wide *, uint64_t, int);
template void sort_pairs(struct gpu_stream *, wide *, narrow *, uint64_t, int);
template void sort_pairs(struct gpu_stream *, wide *, wide *, uint64_t, int);

void cub_exclusive_sum(struct gpu_stream *stream, uint64_t *values, int count)
{
    if (take_scratch(stream, count))
        std::exclusive_scan(values, values + count, values, UINT64_C(0));
}

uint64_t cub_drop_repeats(struct gpu_stream *stream, uint64_t *sorted, int count, uint64_t *kept)
{
    uint64_t *end = kept;
    if (take_scratch(stream, count))
        end = std::unique_copy(sorted, sorted + count, kept);
    return stream_wait(stream) ? end - kept : 0;
}

uint64_t cub_flagged_indices(struct gpu_stream *stream, const uint8_t *flags, uint64_t first,
                             int count, uint64_t *indices)
{
    uint64_t kept = 0;
    if (take_scratch(stream, count))
        for (int i = 0; i < count; i++)
            if (flags[i])
                indices[kept++] = first + i;
    return stream_wait(stream) ? kept : 0;
}

uint64_t cub_drop_absent(struct gpu_stream *stream, const uint64_t *values, int count,
                         uint64_t *kept)
{
    uint64_t *end = kept;
    if (take_scratch(stream, count))
        end = std::remove_copy(values, values + count, kept, ABSENT);
    return stream_wait(stream) ? end - kept : 0;
}
