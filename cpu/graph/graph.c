#include "cpu/graph/graph.h"

#include "cpu/graph/clean.h"

uint64_t cpu_build_bytes(struct engine *engine, const struct edge_list *edges)
{
    return array_bytes(1, sizeof(struct cpu_graph)) +
           clean_edges_bytes(&cpu_engine_of(engine)->tuning, edges);
}

struct graph *cpu_build(struct lane *lane, const struct edge_list *edges, struct error *err)
{
    struct call call = call_on(lane, err);
    control_report(call.control, "building", 0, 0);
    struct arrays arrays = {0};
    struct cleaned cleaned;
    struct cpu_graph *graph = arrays_add(&call, &arrays, 1, sizeof *graph);
    if (!graph || !clean_edges(&call, &arrays, edges, &cleaned)) {
        arrays_free(&call, &arrays);
        return NULL;
    }
    *graph = (struct cpu_graph){
        .base = {.vertices = edges->vertices,
                 .edges = cleaned.edges,
                 .directed = edges->directed,
                 .loops_dropped = cleaned.loops,
                 .repeats_merged = cleaned.repeats,
                 .bytes = arrays.bytes},
        .adjacency = cleaned.adjacency,
        .arrays = arrays,
    };
    forms_init(&graph->base.forms);
    return &graph->base;
}

void cpu_graph_free(struct engine *engine, struct graph *graph)
{
    forms_destroy(&graph->forms, engine);
    arrays_free_kept(cpu_engine_of(engine), &((struct cpu_graph *)graph)->arrays);
}

/* On one thread: to find where each vertex's edges start would take memory. */
bool cpu_graph_edges(struct lane *lane, const struct graph *graph, struct edge *edges,
                     struct error *err)
{
    const struct adjacency *lists = &((const struct cpu_graph *)graph)->adjacency;
    for (uint32_t source = 0; source < graph->vertices; source++) {
        if (!control_check(lane->control, err))
            return false;
        struct span targets = span_from(list_of(lists, source), graph->directed ? 0 : source);
        for (uint32_t i = 0; i < targets.length; i++)
            *edges++ = (struct edge){source, targets.ids[i]};
    }
    return true;
}
