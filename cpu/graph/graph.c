#include "cpu/graph/graph.h"

#include "cpu/graph/clean.h"

uint64_t graph_header_bytes(void)
{
    return array_bytes(1, sizeof(struct cpu_graph));
}

struct cpu_graph *graph_of_lists(struct call *call, struct adjacency *lists, bool directed)
{
    struct arrays arrays = {0};
    struct cpu_graph *graph = arrays_add(call, &arrays, 1, sizeof *graph);
    if (!graph) {
        adjacency_release(call, lists);
        return NULL;
    }
    *graph = (struct cpu_graph){
        .base = {.vertices = lists->vertices,
                 .edges = directed ? lists->arcs : lists->arcs / 2,
                 .directed = directed,
                 .bytes = arrays.bytes + adjacency_bytes(lists)},
        .lists = *lists,
        .arrays = arrays,
    };
    *lists = (struct adjacency){0};
    indexes_init(&graph->base.indexes);
    return graph;
}

void graph_discard(struct call *call, struct cpu_graph *graph)
{
    indexes_destroy(&graph->base.indexes, &call->engine->base);
    adjacency_release(call, &graph->lists);
    arrays_free(call, &graph->arrays);
}

uint64_t cpu_build_bytes(struct engine *engine, const struct edge_list *edges)
{
    return graph_header_bytes() + flat_base_bytes() +
           clean_edges_bytes(&cpu_engine_of(engine)->tuning, edges);
}

struct graph *cpu_build(struct stream *stream, const struct edge_list *edges, struct error *err)
{
    struct call call = call_on(stream, err);
    control_report(call.control, "building", 0, 0);
    struct arrays arrays = {0};
    struct cleaned cleaned = {0};
    clean_edges(&call, &arrays, edges, &cleaned);
    struct adjacency lists = adjacency_adopt(&call, &arrays, &cleaned.csr);
    struct cpu_graph *graph = graph_of_lists(&call, &lists, edges->directed);
    if (!graph)
        return NULL;
    graph->base.loops_dropped = cleaned.loops;
    graph->base.repeats_merged = cleaned.repeats;
    return &graph->base;
}

void cpu_graph_free(struct engine *engine, struct graph *base)
{
    struct cpu_graph *graph = (struct cpu_graph *)base;
    indexes_destroy(&base->indexes, engine);
    adjacency_release_kept(cpu_engine_of(engine), &graph->lists);
    arrays_free_kept(cpu_engine_of(engine), &graph->arrays);
}
