#include "cpu/graph/undirected.h"

#include "cpu/graph/flatten.h"
#include "cpu/graph/relist.h"

static const struct index_type undirected_index_type = {.name = "undirected"};

struct undirected_index {
    struct index base;
    struct adjacency lists;
    struct arrays arrays; /* Only the index itself. */
};

struct index_source {
    struct call *call;
    const struct cpu_graph *graph;
    struct adjacency *lists;
};

const struct adjacency *undirected_index_peek(const struct cpu_graph *graph)
{
    if (!graph->base.directed)
        return &graph->lists;
    const struct index *index = indexes_peek(&graph->base.indexes, &undirected_index_type, 0);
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

static void free_index(struct engine *engine, struct index *base)
{
    struct undirected_index *index = (struct undirected_index *)base;
    adjacency_release_kept(cpu_engine_of(engine), &index->lists);
    arrays_free_kept(cpu_engine_of(engine), &index->arrays);
}

static struct index *wrap_lists(void *context, struct error *err)
{
    (void)err; /* It is the call's own. */
    const struct index_source *source = context;
    struct arrays arrays = {0};
    struct undirected_index *index = arrays_add(source->call, &arrays, 1, sizeof *index);
    if (!index)
        return NULL;
    *index = (struct undirected_index){
        {.bytes = arrays.bytes + adjacency_bytes(source->lists), .free = free_index},
        *source->lists,
        arrays};
    *source->lists = (struct adjacency){0};
    return &index->base;
}

static struct index *build_lists(void *context, struct error *err)
{
    const struct index_source *source = context;
    struct call *call = source->call;
    struct arrays scratch = {0}, kept = {0};
    struct csr directed = flattened(call, &scratch, &source->graph->lists), undirected;
    relist(call, &kept, &directed, NULL, EITHER_WAY, &undirected);
    arrays_free(call, &scratch);
    *source->lists = adjacency_adopt(call, &kept, &undirected);
    return wrap_lists(context, err);
}

static bool get_index(struct call *call, struct cpu_graph *graph, index_builder *build,
                      struct adjacency *lists)
{
    struct index_source source = {call, graph, lists};
    call->failed =
        !call_continues(call) || !indexes_get(&graph->base.indexes, &undirected_index_type, 0,
                                              build, &source, call->control, call->err);
    return !call->failed;
}

const struct adjacency *undirected_index_get(struct call *call, struct cpu_graph *graph)
{
    struct adjacency lists = {0};
    if (graph->base.directed && !get_index(call, graph, build_lists, &lists))
        adjacency_release(call, &lists);
    return call->failed ? NULL : undirected_index_peek(graph);
}

bool undirected_index_give(struct call *call, struct cpu_graph *graph, struct adjacency *lists)
{
    return get_index(call, graph, wrap_lists, lists);
}
