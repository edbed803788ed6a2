/* The only file that sees CUB. Its radix sorts take counts of any type in every release of CUDA 12.
 * Later releases do so everywhere, and choose their kernels by that type: the casts to 64 bits
 * select those that were measured. */
#include "gpu/sort/cub.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

/* CUB's functions are called twice: without scratch to learn its size, and then with it. */
template <class Call> static void with_scratch(struct gpu_stream *stream, uint64_t count, Call call)
{
    if (stream->failed || count == 0)
        return;
    struct arrays scratch = {};
    size_t bytes = 0;
    stream_check(stream, call(NULL, bytes));
    void *space = arrays_add_bytes(stream, &scratch, bytes);
    if (space)
        stream_check(stream, call(space, bytes));
    arrays_free(stream, &scratch);
}

template <class Call> static uint64_t select(struct gpu_stream *stream, uint64_t count, Call call)
{
    uint64_t *kept = stream->mailbox;
    *kept = 0;
    with_scratch(stream, count,
                 [&](void *space, size_t &bytes) { return call(space, bytes, kept); });
    return stream_wait(stream) ? *kept : 0;
}

template <class Key>
void sort_keys(struct gpu_stream *stream, double_array<Key> *keys, uint64_t count, int bits,
               int ignored_bits)
{
    cub::DoubleBuffer<Key> buffers(keys->current, keys->spare);
    with_scratch(stream, count, [&](void *space, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(space, bytes, buffers, count, ignored_bits, bits,
                                              stream->cuda);
    });
    *keys = {buffers.Current(), buffers.Alternate()};
}

template <class Key, class Value>
void sort_pairs(struct gpu_stream *stream, double_array<Key> *keys, double_array<Value> *values,
                uint64_t count, int bits)
{
    cub::DoubleBuffer<Key> key_buffers(keys->current, keys->spare);
    cub::DoubleBuffer<Value> value_buffers(values->current, values->spare);
    with_scratch(stream, count, [&](void *space, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(space, bytes, key_buffers, value_buffers, count, 0,
                                               bits, stream->cuda);
    });
    *keys = {key_buffers.Current(), key_buffers.Alternate()};
    *values = {value_buffers.Current(), value_buffers.Alternate()};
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
    with_scratch(stream, count, [&](void *space, size_t &bytes) {
        return cub::DeviceScan::ExclusiveSum(space, bytes, values, values, (uint64_t)count,
                                             stream->cuda);
    });
}

uint64_t cub_drop_repeats(struct gpu_stream *stream, uint64_t *sorted, int count, uint64_t *kept)
{
    return select(stream, count, [&](void *space, size_t &bytes, uint64_t *kept_count) {
        return cub::DeviceSelect::Unique(space, bytes, sorted, kept, kept_count, (int64_t)count,
                                         stream->cuda);
    });
}

uint64_t cub_flagged_indices(struct gpu_stream *stream, const uint8_t *flags, uint64_t first,
                             int count, uint64_t *indices)
{
    return select(stream, count, [&](void *space, size_t &bytes, uint64_t *kept) {
        return cub::DeviceSelect::Flagged(space, bytes, thrust::counting_iterator<uint64_t>(first),
                                          flags, indices, kept, (int64_t)count, stream->cuda);
    });
}

struct is_present {
    __device__ bool operator()(uint64_t value) const
    {
        return value != ABSENT;
    }
};

uint64_t cub_drop_absent(struct gpu_stream *stream, const uint64_t *values, int count,
                         uint64_t *kept)
{
    return select(stream, count, [&](void *space, size_t &bytes, uint64_t *kept_count) {
        return cub::DeviceSelect::If(space, bytes, values, kept, kept_count, (int64_t)count,
                                     is_present(), stream->cuda);
    });
}
