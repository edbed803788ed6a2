#include "cpu/graph/undirected.h"

#include "cpu/graph/flatten.h"
#include "cpu/graph/relist.h"

struct undirected_index {
    struct cpu_index index;
    struct adjacency lists;
};

struct index_source {
    const struct cpu_graph *graph;
    struct adjacency *given; /* To take over, or NULL to build it. */
};

static void free_index(struct engine *engine, struct index *base)
{
    struct undirected_index *undirected = (struct undirected_index *)base;
    adjacency_release_kept(cpu_engine_of(engine), &undirected->lists);
    arrays_free_kept(cpu_engine_of(engine), &undirected->index.arrays);
}

static bool fill_index(struct call *call, struct cpu_index *index, const void *context)
{
    const struct index_source *source = context;
    struct adjacency *lists = &((struct undirected_index *)index)->lists;
    if (source->given) {
        *lists = *source->given;
        *source->given = (struct adjacency){0};
    } else {
        struct arrays scratch = {0}, kept = {0};
        struct csr directed = flattened(call, &scratch, &source->graph->lists), undirected;
        relist(call, &kept, &directed, NULL, EITHER_WAY, &undirected);
        arrays_free(call, &scratch);
        *lists = adjacency_adopt(call, &kept, &undirected);
    }
    index->base = (struct index){adjacency_bytes(lists), free_index};
    return !call->failed;
}

static const struct cpu_index_type index_type = {
    {.name = "undirected"}, sizeof(struct undirected_index), fill_index};

const struct adjacency *undirected_index_peek(const struct cpu_graph *graph)
{
    if (!graph->base.directed)
        return &graph->lists;
    const struct index *index = indexes_peek(&graph->base.indexes, &index_type.base, 0);
    return index ? &((const struct undirected_index *)index)->lists : NULL;
}

uint64_t undirected_index_header_bytes(void)
{
    return array_bytes(1, sizeof(struct undirected_index));
}

struct index_cost undirected_index_cost(const struct cpu_tuning *tuning,
                                        const struct cpu_graph *graph)
{
    if (undirected_index_peek(graph))
        return (struct index_cost){0};
    struct csr sizes = adjacency_sizes(&graph->lists);
    uint64_t lists = csr_bytes(sizes.vertices, 2 * sizes.arcs);
    return (struct index_cost){
        .kept = undirected_index_header_bytes() + flat_base_bytes() + lists,
        .scratch =
            flattened_bytes(&graph->lists) + relist_bytes(tuning, &sizes, EITHER_WAY) - lists,
    };
}

const struct adjacency *undirected_index_get(struct call *call, struct cpu_graph *graph)
{
    if (graph->base.directed)
        cpu_index_get(call, &graph->base, &index_type, 0, &(struct index_source){graph});
    return call->failed ? NULL : undirected_index_peek(graph);
}

bool undirected_index_give(struct call *call, struct cpu_graph *graph, struct adjacency *lists)
{
    return cpu_index_get(call, &graph->base, &index_type, 0, &(struct index_source){graph, lists});
}
