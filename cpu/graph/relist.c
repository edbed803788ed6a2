#include "cpu/graph/relist.h"

#include "cpu/graph/clean.h"
#include "cpu/runtime/team.h"

struct listing {
    const struct csr *lists;
    const uint32_t *numbers;
    enum direction direction;
    struct edge *edges;
};

uint64_t relist_bytes(const struct cpu_tuning *tuning, const struct csr *lists,
                      enum direction direction)
{
    struct edge_list list = {.block_count = 1,
                             .count = lists->arcs,
                             .vertices = lists->vertices,
                             .directed = direction != EITHER_WAY};
    return array_bytes(list.count, sizeof(struct edge)) + clean_edges_bytes(tuning, &list);
}

static void list_arcs(void *context, struct team_range vertices)
{
    const struct listing listing = *(const struct listing *)context;
    const struct csr *lists = listing.lists;
    for (uint32_t source = vertices.begin; source < vertices.end; source++)
        for (uint64_t arc = lists->offsets[source]; arc < lists->offsets[source + 1]; arc++) {
            uint32_t target = lists->targets[arc];
            uint32_t from = listing.numbers ? listing.numbers[source] : source;
            uint32_t to = listing.numbers ? listing.numbers[target] : target;
            listing.edges[arc] =
                listing.direction == LEAVING ? (struct edge){from, to} : (struct edge){to, from};
        }
}

bool relist(struct call *call, struct arrays *kept, const struct csr *lists,
            const uint32_t *numbers, enum direction direction, struct csr *result)
{
    struct arrays scratch = {0};
    struct listing listing = {lists, numbers, direction,
                              arrays_add(call, &scratch, lists->arcs, sizeof(struct edge))};
    struct edge_block block = {listing.edges, lists->arcs};
    struct edge_list list = {&block, 1, block.count, lists->vertices,
                             .directed = direction != EITHER_WAY};
    struct cleaned cleaned;
    if (team_for_lists(call, lists->offsets, lists->vertices, list_arcs, &listing) &&
        clean_edges(call, kept, &list, &cleaned))
        *result = cleaned.csr;
    arrays_free(call, &scratch);
    return !call->failed;
}
