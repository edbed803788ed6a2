#include "cpu/graph/undirected.h"

#include "cpu/graph/clean.h"
#include "cpu/runtime/team.h"

struct listing {
    const struct adjacency *directed;
    struct edge *edges;
};

uint64_t undirected_bytes(const struct cpu_tuning *tuning, const struct adjacency *directed)
{
    struct edge_list list = {
        .block_count = 1, .count = directed->arcs, .vertices = directed->vertices};
    return array_bytes(list.count, sizeof(struct edge)) + clean_edges_bytes(tuning, &list);
}

static void list_arcs(void *context, struct share vertices)
{
    const struct listing *listing = context;
    const struct adjacency *directed = listing->directed;
    for (uint32_t source = vertices.begin; source < vertices.end; source++)
        for (uint64_t arc = directed->offsets[source]; arc < directed->offsets[source + 1]; arc++)
            listing->edges[arc] = (struct edge){source, directed->targets[arc]};
}

bool undirected_lists(struct call *call, struct arrays *kept, const struct adjacency *directed,
                      struct adjacency *undirected)
{
    struct arrays scratch = {0};
    struct listing listing = {directed,
                              arrays_add(call, &scratch, directed->arcs, sizeof(struct edge))};
    struct edge_block block = {listing.edges, directed->arcs};
    struct edge_list list = {&block, 1, block.count, directed->vertices, .directed = false};
    struct cleaned cleaned;
    if (team_for_lists(call, directed->offsets, directed->vertices, list_arcs, &listing) &&
        clean_edges(call, kept, &list, &cleaned))
        *undirected = cleaned.adjacency;
    arrays_free(call, &scratch);
    return !call->failed;
}
