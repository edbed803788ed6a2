#include "gpu/graph/upload.cuh"

#include "gpu/copies.cuh"

template <class Item>
static void upload_column(struct gpu_stream *stream, Item *device, const struct edge_list *edges,
                          Item *edge_block::*column)
{
    struct copy_range *ranges = host_zeroed<struct copy_range>(stream, edges->block_count + 1);
    for (size_t i = 0; i < edges->block_count && !stream->failed; i++) {
        const struct edge_block *block = &edges->blocks[i];
        uint64_t bytes = block->count * sizeof(Item);
        if (block->*column)
            ranges[i] = {device, block->*column, bytes};
        else
            stream_zero(stream, device, bytes);
        device += block->count;
    }
    stream_upload_ranges(stream, ranges, edges->block_count);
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
