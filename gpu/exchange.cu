#include "gpu/exchange.cuh"

#include "gpu/copies.cuh"

extern "C" {
#include "runtime/wide_sum.h"
}

/* `add(window, length, room)` gets `room_bytes` more for each item. */
template <class Item, class Add>
static void add_in_windows(struct gpu_stream *stream, Item *items, uint64_t count,
                           uint64_t room_bytes, Add add)
{
    uint64_t item_bytes = sizeof *items + room_bytes;
    uint64_t most =
        larger<uint64_t>(smaller(count, stream->tuning->exchange_bytes / item_bytes), 1);
    Item *window = (Item *)host_checked(stream, malloc(most * item_bytes));
    for (uint64_t first = 0; first < count && !stream->failed; first += most) {
        uint64_t length = smaller(count - first, most);
        stream_download(stream, window, items + first, length * sizeof *items);
        if (!stream->failed && !add(window, length, window + most))
            stream_fail(stream);
        stream_upload(stream, items + first, window, length * sizeof *items);
    }
    free(window);
}

void exchange_add_up(struct gpu_stream *stream, uint32_t *items, uint64_t count)
{
    struct peers *peers = stream->base.peers;
    add_in_windows(stream, items, count, 0, [&](uint32_t *window, uint64_t length, void *) {
        return peers->add_up(peers, window, length, stream->err);
    });
}

void exchange_add_up(struct gpu_stream *stream, uint64_t *items, uint64_t count)
{
    add_in_windows(stream, items, count, WIDE_SUM_DIGITS * sizeof(uint32_t),
                   [&](uint64_t *window, uint64_t length, void *digits) {
                       return wide_sum(stream->base.peers, window, length, (uint32_t *)digits,
                                       stream->err);
                   });
}

void exchange_gather(struct gpu_stream *stream, struct partition partition, void *items,
                     uint64_t item_bytes, const uint64_t *starts)
{
    struct peers *peers = stream->base.peers;
    uint64_t count = starts[partition.ranks];
    uint64_t most = smaller(count, stream->tuning->exchange_bytes / item_bytes);
    char *window = (char *)host_checked(stream, malloc(larger<uint64_t>(most, 1) * item_bytes));
    uint64_t *cuts = host_zeroed<uint64_t>(stream, partition.ranks + UINT64_C(1));
    for (uint64_t first = 0; first < count && window && cuts && !stream->failed; first += most) {
        for (uint32_t rank = 0; rank <= partition.ranks; rank++)
            cuts[rank] = smaller(larger(starts[rank], first) - first, most) * item_bytes;
        char *device = (char *)items + first * item_bytes;
        uint64_t own = cuts[partition.rank], after = cuts[partition.rank + 1];
        stream_download(stream, window + own, device + own, after - own);
        if (!stream->failed && !peers->gather(peers, window, cuts, stream->err))
            stream_fail(stream);
        stream_upload(stream, device, window, own);
        stream_upload(stream, device + after, window + after, cuts[partition.ranks] - after);
    }
    free(cuts);
    free(window);
}
