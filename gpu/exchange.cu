#include "gpu/exchange.cuh"

#include "gpu/copies.cuh"

void exchange_add_up(struct gpu_stream *stream, uint32_t *items, uint64_t count)
{
    struct peers *peers = stream->base.peers;
    uint64_t most = smaller(count, stream->tuning->exchange_bytes / sizeof *items);
    uint32_t *window =
        (uint32_t *)host_checked(stream, malloc(larger<uint64_t>(most, 1) * sizeof *items));
    for (uint64_t first = 0; first < count && !stream->failed; first += most) {
        uint64_t length = smaller(count - first, most);
        stream_download(stream, window, items + first, length * sizeof *items);
        if (!stream->failed && !peers->add_up(peers, window, length, stream->err))
            stream_fail(stream);
        stream_upload(stream, items + first, window, length * sizeof *items);
    }
    free(window);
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
