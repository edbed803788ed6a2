#include "gpu/graph/undirected.cuh"

#include "gpu/memory/form.cuh"

#include <stdlib.h>

static __global__ void list_arcs(struct numbered_arcs arcs, const uint32_t *place_of,
                                 struct edge *edges)
{
    uint64_t arc = thread_index();
    if (arc >= arcs.graph.arcs)
        return;
    struct edge ends = arc_at(arcs, arc);
    edges[arc] = place_of ? edge{place_of[ends.source], place_of[ends.target]} : ends;
}

/* An undirected graph's arcs already go both ways. */
static struct raw_edges arcs_as_edges(const struct adjacency &graph, const struct edge *edges)
{
    return {edges, graph.arcs, graph.vertices, !graph.directed};
}

struct flat_lists undirected_build(struct gpu_lane *lane, const struct adjacency &graph,
                                   const uint32_t *place_of, struct arrays *kept)
{
    struct arrays scratch = {};
    struct edge *edges = arrays_add<struct edge>(lane, &scratch, graph.arcs);
    launch_each(lane, list_arcs, graph.arcs, number_arcs(lane, graph, &scratch), place_of, edges);
    struct flat_lists lists = lists_from_edges(lane, arcs_as_edges(graph, edges), kept);
    arrays_free(lane, &scratch);
    return lists;
}

uint64_t undirected_build_bytes(const struct tuning *tuning, const struct graph *graph)
{
    return numbering_bytes(lists_of(graph)) +
           lists_from_edges_bytes(tuning, arcs_as_edges(lists_of(graph), NULL));
}

struct undirected_form {
    struct form base;
    struct gpu_version *version;
};

static void free_form(struct engine *engine, struct form *form)
{
    version_free((struct gpu_engine *)engine, ((struct undirected_form *)form)->version);
    free(form);
}

/* Builds `*version` if it is NULL, and sets it to NULL once the form has it. */
static struct form *make_form(struct gpu_lane *lane, const struct graph *graph,
                              struct gpu_version **version)
{
    if (!*version) {
        struct arrays base = {};
        struct flat_lists lists = undirected_build(lane, lists_of(graph), NULL, &base);
        if (!(*version = version_found(lane, adjacency_of(lists, false), &base)))
            return NULL;
    }
    struct undirected_form *form = (struct undirected_form *)malloc(sizeof *form);
    if (!form) {
        error_no_host_memory(lane->err);
        return NULL;
    }
    *form = {{version_bytes(*version), free_form}, *version};
    *version = NULL;
    return &form->base;
}

bool undirected_adopt(struct gpu_lane *lane, struct graph *graph, struct gpu_version *version)
{
    lane_form(lane, graph, FORM_UNDIRECTED, [&] { return make_form(lane, graph, &version); });
    version_free(lane->engine, version);
    return !lane->failed;
}

struct gpu_version *undirected_peek(const struct graph *graph)
{
    if (!graph->directed)
        return ((const struct gpu_graph *)graph)->version;
    struct form *form = forms_peek(&graph->forms, FORM_UNDIRECTED);
    return form ? ((struct undirected_form *)form)->version : NULL;
}

struct gpu_version *undirected_get(struct gpu_lane *lane, struct graph *graph)
{
    return !graph->directed || undirected_adopt(lane, graph, NULL) ? undirected_peek(graph) : NULL;
}

uint64_t undirected_get_bytes(const struct tuning *tuning, const struct graph *graph)
{
    bool is_there = !graph->directed || forms_peek(&graph->forms, FORM_UNDIRECTED);
    return is_there ? 0 : undirected_build_bytes(tuning, graph);
}
