#include "cpu/match/search/view.h"

#include "cpu/graph/undirected.h"

struct index_cost search_view_cost(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                                   const struct match_query *query)
{
    struct search_needs needs = search_needs_of(query);
    struct index_cost cost = ordered_cost(tuning, graph, needs.labels ? query->labels : NULL);
    if (!search_uses_own_adjacency(&graph->base, query, !cost.kept))
        return cost;
    return needs.either_way ? undirected_index_cost(tuning, graph) : (struct index_cost){0};
}

static void use_own_adjacency(struct call *call, struct cpu_graph *graph,
                              const struct match_query *query, struct search_needs needs,
                              struct search_view *view)
{
    const struct adjacency *either_way =
        needs.either_way ? undirected_index_get(call, graph) : NULL;
    if (either_way)
        view->adjacency[EITHER_WAY] = view->adjacency[ARRIVING] = *either_way;
    view->adjacency[LEAVING] = graph->lists;
    view->lacks_arriving = graph->base.directed;
    view->labels = needs.labels ? query->labels->of_vertex : NULL;
}

static void use_ordered_indexes(struct call *call, struct cpu_graph *graph,
                                const struct match_query *query, struct search_needs needs,
                                struct search_view *view)
{
    view->ordered = ordered_get(call, graph);
    for (int direction = 0; view->ordered && direction < DIRECTIONS; direction++)
        view->adjacency[direction] = adjacency_over(&view->ordered->csr[direction]);
    const struct ordered_labels *labels =
        needs.labels ? ordered_labels_get(call, graph, query->labels) : NULL;
    if (labels) {
        view->labels = labels->of_vertex;
        view->members = &labels->members;
    }
}

bool search_view_get(struct call *call, struct cpu_graph *graph, const struct match_query *query,
                     struct search_view *view)
{
    struct search_needs needs = search_needs_of(query);
    *view = (struct search_view){.vertices = graph->base.vertices};
    bool has_indexes = !ordered_cost(call->tuning, graph, needs.labels ? query->labels : NULL).kept;
    if (search_uses_own_adjacency(&graph->base, query, has_indexes))
        use_own_adjacency(call, graph, query, needs, view);
    else
        use_ordered_indexes(call, graph, query, needs, view);
    return !call->failed;
}
