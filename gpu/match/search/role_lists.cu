#include "gpu/match/search/role_lists.cuh"

#include "gpu/sort/primitives.cuh"

/* A warp for each list. Without `entries` it puts the list's length in `offsets`. Without the index
 * of directions a list has the arcs both ways, which the search tests in any case. */
static __global__ void select_neighbours(const __grid_constant__ struct search_graph graph,
                                         const __grid_constant__ struct role_list_kinds kinds,
                                         uint64_t *offsets, uint32_t *entries)
{
    uint32_t list = (uint32_t)(thread_index() / WARP_THREADS), vertices = graph.adjacency.vertices;
    if (list >= kinds.count * vertices)
        return;
    const struct role_list_kind &kind = kinds.kinds[list / vertices];
    if (!(graph.roles[list % vertices] & kind.owners))
        return;
    struct span all = neighbours_of(graph.adjacency, list % vertices);
    const uint8_t *directions = directions_of(graph, all);
    uint32_t arcs = kind.only_out * ARC_OUT | kind.only_in * ARC_IN;
    uint64_t end = entries ? offsets[list] : 0;
    for (uint32_t i = warp_lane(); i - warp_lane() < all.length; i += WARP_THREADS) {
        bool is_kept = i < all.length && mask_within(kind.roles, graph.roles[all.ids[i]]) &&
                       (!directions || (directions[i] & arcs) == arcs);
        uint32_t kept = __ballot_sync(WHOLE_WARP, is_kept);
        if (is_kept && entries)
            entries[end + __popc(kept & ((1U << warp_lane()) - 1))] = all.ids[i];
        end += __popc(kept);
    }
    if (!entries && warp_lane() == 0)
        offsets[list] = end;
}

struct csr role_lists_build(struct gpu_stream *stream, const struct search_graph *graph,
                            const struct role_list_kinds *kinds, struct arrays *kept)
{
    uint64_t lists = (uint64_t)kinds->count * graph->adjacency.vertices;
    if (!lists)
        return {};
    uint64_t *offsets = arrays_add_zeroed<uint64_t>(stream, kept, lists + 1);
    launch_each(stream, select_neighbours, lists * WARP_THREADS, *graph, *kinds, offsets,
                (uint32_t *)NULL);
    exclusive_sum(stream, offsets, lists + 1);
    uint64_t count = stream->failed ? 0 : stream_read(stream, offsets + lists);
    uint32_t *entries = arrays_add<uint32_t>(stream, kept, count);
    launch_each(stream, select_neighbours, count ? lists * WARP_THREADS : 0, *graph, *kinds,
                offsets, entries);
    return {offsets, entries, count, (uint32_t)lists};
}
