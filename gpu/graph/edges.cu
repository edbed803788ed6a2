/* A graph's edges, back on the host. */
#include "gpu/graph/graph.cuh"

#include <stdlib.h>

bool gpu_graph_edges(struct lane *base, const struct graph *graph, struct edge *edges,
                     struct error *err)
{
    struct adjacency lists = ((const struct gpu_graph *)graph)->adjacency;
    uint64_t offset_bytes = ((uint64_t)lists.vertices + 1) * sizeof(uint64_t);
    uint64_t *offsets = (uint64_t *)malloc(offset_bytes + lists.arcs * sizeof(uint32_t));
    if (!offsets)
        return error_no_host_memory(err);
    uint32_t *neighbours = (uint32_t *)(offsets + lists.vertices + 1);

    struct gpu_lane *lane = lane_begin(base, err);
    lane_download(lane, offsets, lists.offsets, offset_bytes);
    lane_download(lane, neighbours, lists.neighbours, lists.arcs * sizeof *neighbours);
    bool ok = lane_end(lane);
    for (uint32_t source = 0; ok && source < lists.vertices; source++)
        for (uint64_t arc = offsets[source]; arc < offsets[source + 1]; arc++)
            if (lists.directed || source < neighbours[arc])
                *edges++ = {source, neighbours[arc]};
    free(offsets);
    return ok;
}
