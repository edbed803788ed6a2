#include "gpu/match/summation/clique_roles.cuh"

struct dag_arcs {
    const uint8_t *of_edge;
    struct hub_rows hubs;
};

/* Its parameter says whether it has the hubs' rows, which triangles do not read. */
static const struct index_type dag_arcs_index = {"arcs of the dag"};

static __global__ void find_arcs(struct adjacency graph, struct dag dag, struct hub_rows hubs,
                                 uint8_t *of_edge, uint32_t *words)
{
    uint64_t edge = thread_index();
    if (edge >= dag.edges)
        return;
    uint32_t later = dag.sources[edge], earlier = dag.targets[edge];
    uint32_t from = graph_vertex(dag, later), to = graph_vertex(dag, earlier);
    uint32_t arcs = !has_arc(graph, from, to)  ? ARC_UP
                    : has_arc(graph, to, from) ? BOTH_ARCS
                                               : ARC_DOWN;
    of_edge[edge] = (uint8_t)arcs;
    if (later >= hubs.count)
        return;
    atomicOr(&words[(uint64_t)later * hubs.row_words + earlier / 16], arcs << earlier % 16 * 2);
    atomicOr(&words[(uint64_t)earlier * hubs.row_words + later / 16], arcs_reversed(arcs)
                                                                          << later % 16 * 2);
}

static struct dag_arcs dag_arcs_build(struct gpu_stream *stream, const struct graph *graph,
                                      const struct match_indexes &indexes, struct arrays *kept)
{
    struct hub_rows hubs = {NULL, indexes.hubs.count, 2 * indexes.hubs.row_words};
    uint8_t *of_edge = arrays_add<uint8_t>(stream, kept, indexes.dag.edges);
    uint32_t *words =
        arrays_add_zeroed<uint32_t>(stream, kept, (uint64_t)hubs.count * hubs.row_words);
    launch_each(stream, find_arcs, indexes.dag.edges, lists_of(graph), indexes.dag, hubs, of_edge,
                words);
    hubs.words = words;
    return {of_edge, hubs};
}

static __global__ void find_roles(const __grid_constant__ struct role_graph graph,
                                  const uint32_t *labels, const uint32_t *listed, uint8_t *masks)
{
    uint64_t vertex = thread_index();
    if (vertex < graph.dag.vertices)
        masks[vertex] =
            (uint8_t)roles_of_vertex(&graph.roles, graph_vertex(graph.dag, (uint32_t)vertex),
                                     labels ? labels[vertex] : NO_LABEL, listed);
}

struct index_cost role_graph_cost(const struct tuning *tuning, const struct graph *graph,
                                  const struct match_query *query)
{
    struct index_cost cost = {0, graph->vertices + query->listed_count * sizeof(uint32_t) +
                                     ARRAYS_SLACK_BYTES};
    bool has_rows = !is_triad(&query->plan->summation);
    if (query->plan->summation.roles.has_arcs)
        add_unless_built(
            &cost, graph, &dag_arcs_index, has_rows,
            {graph->edges * (1 + has_rows * 2 * tuning->hub_row_bytes) + ARRAYS_SLACK_BYTES});
    return cost;
}

struct role_graph role_graph_get(struct gpu_stream *stream, struct arrays *arrays,
                                 struct graph *graph, const struct match_query *query,
                                 const struct match_indexes &indexes)
{
    uint8_t *masks = arrays_add<uint8_t>(stream, arrays, graph->vertices);
    struct role_graph roles = {query->plan->summation.roles, indexes.dag, masks, NULL,
                               indexes.hubs};
    if (roles.roles.has_arcs) {
        struct dag_arcs arcs = gpu_index_view(
            stream, graph, &dag_arcs_index, !is_triad(&query->plan->summation),
            [&](struct arrays *kept) { return dag_arcs_build(stream, graph, indexes, kept); });
        roles.arcs = arcs.of_edge;
        roles.hubs = arcs.hubs;
    }
    uint32_t *listed = NULL;
    if (query->listed) {
        listed = arrays_add<uint32_t>(stream, arrays, query->listed_count);
        stream_upload(stream, listed, query->listed, query->listed_count * sizeof *listed);
    }
    launch_each(stream, find_roles, graph->vertices, roles, indexes.labels.of_vertex, listed,
                masks);
    return roles;
}
