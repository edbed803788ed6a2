/* Scans and selections of any length, in pieces that an int can count. */
#include "gpu/sort/primitives.cuh"

#include "gpu/copies.cuh"

static int piece_length(const struct gpu_stream *stream, uint64_t left)
{
    return (int)smaller(left, stream->tuning->cub_items);
}

/* Pieces overlap by one item. Its sum is final after the earlier piece, and is put back after the
 * later one, for which the item stands for all the values up to its own. */
void exclusive_sum(struct gpu_stream *stream, uint64_t *values, uint64_t count)
{
    uint64_t sum_before = 0;
    for (uint64_t first = 0; first < count && !stream->failed;) {
        int length = piece_length(stream, count - first);
        uint64_t last = first + length - 1;
        bool has_more = last + 1 < count;
        uint64_t last_value = has_more ? stream_read(stream, values + last) : 0;
        cub_exclusive_sum(stream, values + first, length);
        if (first)
            stream_upload(stream, values + first, &sum_before, sizeof sum_before);
        if (!has_more)
            return;
        sum_before = stream_read(stream, values + last);
        uint64_t sum_through = sum_before + last_value;
        stream_upload(stream, values + last, &sum_through, sizeof sum_through);
        first = last;
    }
}

/* Calls select(first, length, kept so far) for each piece. Each piece after the first begins with
 * the last `overlap` items of the one before, which it keeps again. */
template <class Select>
static uint64_t select_in_pieces(struct gpu_stream *stream, uint64_t count, uint64_t overlap,
                                 Select select)
{
    for (uint64_t first = 0, kept = 0;; first -= overlap, kept -= overlap) {
        int length = piece_length(stream, count - first);
        kept += select(first, length, kept);
        first += length;
        if (stream->failed || first == count)
            return stream->failed ? 0 : kept;
    }
}

uint64_t drop_absent(struct gpu_stream *stream, const uint64_t *values, uint64_t count,
                     uint64_t *kept)
{
    return select_in_pieces(stream, count, 0, [&](uint64_t first, int length, uint64_t at) {
        return cub_drop_absent(stream, values + first, length, kept + at);
    });
}

uint64_t drop_repeats(struct gpu_stream *stream, double_array<uint64_t> *sorted, uint64_t count)
{
    *sorted = {sorted->spare, sorted->current};
    return select_in_pieces(stream, count, 1, [&](uint64_t first, int length, uint64_t at) {
        return cub_drop_repeats(stream, sorted->spare + first, length, sorted->current + at);
    });
}

uint64_t flagged_indices(struct gpu_stream *stream, const uint8_t *flags, uint64_t count,
                         uint64_t *indices)
{
    return select_in_pieces(stream, count, 0, [&](uint64_t first, int length, uint64_t at) {
        return cub_flagged_indices(stream, flags + first, first, length, indices + at);
    });
}
