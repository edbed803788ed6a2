#include "gpu/sort/sort.cuh"

bool adaptive_sort(struct gpu_stream *stream, double_array<uint64_t> *keys,
                   double_array<uint32_t> *tags, uint32_t count, uint64_t flip)
{
    struct records records = {keys->current, tags ? tags->current : NULL, flip};
    struct records spare = {keys->spare, tags ? tags->spare : NULL, flip};
    bool is_nearly_sorted =
        count > stream->tuning->leaf_keys && sort_by_outliers(stream, records, spare, count);
    if (is_nearly_sorted) {
        *keys = {keys->spare, keys->current};
        if (tags)
            *tags = {tags->spare, tags->current};
    } else {
        sort_by_splitting(stream, records, spare, count);
    }
    stream_wait(stream);
    return is_nearly_sorted;
}

uint64_t adaptive_sort_bytes(const struct tuning *tuning, uint64_t count)
{
    return outliers_bytes(tuning, count) + splitting_bytes(tuning, count);
}

void sort_numbered(struct gpu_stream *stream, double_array<uint64_t> *keys,
                   double_array<uint32_t> *tags, uint32_t count)
{
    if (own_sort_is_faster(stream->tuning, count) && !stream->failed)
        adaptive_sort(stream, keys, tags, count, 0);
    else
        sort_pairs(stream, keys, tags, count, 64);
}

void sort_numbered(struct gpu_stream *stream, double_array<uint32_t> *keys,
                   double_array<uint32_t> *tags, uint32_t count)
{
    sort_pairs(stream, keys, tags, count, 32);
}
