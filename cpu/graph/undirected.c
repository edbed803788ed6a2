#include "cpu/graph/undirected.h"

#include "cpu/graph/clean.h"
#include "cpu/runtime/team.h"

struct listing {
    const struct adjacency *directed;
    struct edge *edges;
};

static uint64_t relisting_bytes(const struct cpu_tuning *tuning, const struct adjacency *directed,
                                bool one_way)
{
    struct edge_list list = {.block_count = 1,
                             .count = directed->arcs,
                             .vertices = directed->vertices,
                             .directed = one_way};
    return array_bytes(list.count, sizeof(struct edge)) + clean_edges_bytes(tuning, &list);
}

static void list_arcs_backwards(void *context, struct share vertices)
{
    const struct listing *listing = context;
    const struct adjacency *directed = listing->directed;
    for (uint32_t source = vertices.begin; source < vertices.end; source++)
        for (uint64_t arc = directed->offsets[source]; arc < directed->offsets[source + 1]; arc++)
            listing->edges[arc] = (struct edge){directed->targets[arc], source};
}

static bool relist(struct call *call, struct arrays *kept, const struct adjacency *directed,
                   bool one_way, struct adjacency *result)
{
    struct arrays scratch = {0};
    struct listing listing = {directed,
                              arrays_add(call, &scratch, directed->arcs, sizeof(struct edge))};
    struct edge_block block = {listing.edges, directed->arcs};
    struct edge_list list = {&block, 1, block.count, directed->vertices, .directed = one_way};
    struct cleaned cleaned;
    if (team_for_lists(call, directed->offsets, directed->vertices, list_arcs_backwards,
                       &listing) &&
        clean_edges(call, kept, &list, &cleaned))
        *result = cleaned.adjacency;
    arrays_free(call, &scratch);
    return !call->failed;
}

uint64_t undirected_bytes(const struct cpu_tuning *tuning, const struct adjacency *directed)
{
    return relisting_bytes(tuning, directed, false);
}

bool undirected_lists(struct call *call, struct arrays *kept, const struct adjacency *directed,
                      struct adjacency *undirected)
{
    return relist(call, kept, directed, false, undirected);
}

uint64_t reversed_bytes(const struct cpu_tuning *tuning, const struct adjacency *directed)
{
    return relisting_bytes(tuning, directed, true);
}

bool reversed_lists(struct call *call, struct arrays *kept, const struct adjacency *directed,
                    struct adjacency *reversed)
{
    return relist(call, kept, directed, true, reversed);
}
