#include "gpu/graph/upload.cuh"

#include "gpu/out_of_core/copies.cuh"

/* From this size on, the blocks go together through pinned buffers, on many threads. */
static const uint64_t LEAST_STAGED_BYTES = 4 << 20;

template <class Item>
static void upload_column(struct gpu_stream *stream, Item *device, const struct edge_list *edges,
                          Item *edge_block::*column)
{
    struct copy_range *ranges = edges->count * sizeof(Item) < LEAST_STAGED_BYTES
                                    ? NULL
                                    : host_zeroed<struct copy_range>(stream, edges->block_count);
    for (size_t i = 0; i < edges->block_count && !stream->failed; i++) {
        const struct edge_block *block = &edges->blocks[i];
        uint64_t bytes = block->count * sizeof(Item);
        if (!(block->*column))
            stream_zero(stream, device, bytes);
        else if (ranges)
            ranges[i] = {device, block->*column, bytes};
        else
            stream_upload(stream, device, block->*column, bytes);
        device += block->count;
    }
    if (ranges && stream_wait(stream)) {
        double started = now_ms();
        staged_upload(stream, ranges, edges->block_count);
        stream->base.control->transfer_ms += now_ms() - started;
    }
    free(ranges);
}

void upload_edges(struct gpu_stream *stream, struct edge *device, const struct edge_list *edges)
{
    upload_column(stream, device, edges, &edge_block::edges);
}

void upload_upper_halves(struct gpu_stream *stream, struct edge *device,
                         const struct edge_list *edges)
{
    upload_column(stream, device, edges, &edge_block::upper);
}

void upload_weights(struct gpu_stream *stream, double *device, const struct edge_list *edges)
{
    upload_column(stream, device, edges, &edge_block::weights);
}
