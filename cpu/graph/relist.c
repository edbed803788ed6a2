#include "cpu/graph/relist.h"

#include "cpu/graph/clean.h"
#include "cpu/runtime/team.h"

struct listing {
    const struct csr *csr;
    const uint32_t *numbers;
    enum direction direction;
    struct edge *edges;
};

uint64_t relist_bytes(const struct cpu_tuning *tuning, const struct csr *csr,
                      enum direction direction)
{
    struct edge_list list = {.block_count = 1,
                             .count = csr->arcs,
                             .vertices = csr->vertices,
                             .directed = direction != EITHER_WAY};
    return array_bytes(list.count, sizeof(struct edge)) + clean_edges_bytes(tuning, &list);
}

static void list_arcs(void *context, struct team_range vertices)
{
    const struct listing listing = *(const struct listing *)context;
    const struct csr *csr = listing.csr;
    for (uint32_t source = vertices.begin; source < vertices.end; source++)
        for (uint64_t arc = csr->offsets[source]; arc < csr->offsets[source + 1]; arc++) {
            uint32_t target = csr->targets[arc];
            uint32_t from = listing.numbers ? listing.numbers[source] : source;
            uint32_t to = listing.numbers ? listing.numbers[target] : target;
            listing.edges[arc] =
                listing.direction == LEAVING ? (struct edge){from, to} : (struct edge){to, from};
        }
}

bool relist(struct call *call, struct arrays *kept, const struct csr *csr, const uint32_t *numbers,
            enum direction direction, struct csr *result)
{
    struct arrays scratch = {0};
    struct listing listing = {csr, numbers, direction,
                              arrays_add(call, &scratch, csr->arcs, sizeof(struct edge))};
    struct edge_block block = {listing.edges, csr->arcs};
    struct edge_list list = {&block, 1, block.count, csr->vertices,
                             .directed = direction != EITHER_WAY};
    struct cleaned cleaned;
    if (team_for_lists(call, csr->offsets, csr->vertices, list_arcs, &listing) &&
        clean_edges(call, kept, &list, &cleaned))
        *result = cleaned.csr;
    arrays_free(call, &scratch);
    return !call->failed;
}
