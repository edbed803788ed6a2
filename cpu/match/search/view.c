#include "cpu/match/search/view.h"

#include "cpu/graph/undirected.h"
#include "cpu/match/ranked_labels.h"
#include "cpu/match/search/program.h"

struct needs {
    bool has_pin, labels, is_distributed;
    bool either_way; /* Lists other than those of the arcs that leave. */
};

static struct needs needs_of(const struct match_query *query)
{
    const struct match_search *search = &query->plan->search;
    struct needs needs = {.is_distributed = query->is_distributed};
    for (int set = 0; set < search_set_count(search); set++) {
        const struct match_step *step = search_step(search, set);
        needs.has_pin |= step->pin != NO_PIN;
        needs.labels |= query->labels && step->label != NO_LABEL;
        needs.either_way |= step->apart || step->arc_to || step->joined != step->arc_from;
    }
    return needs;
}

/* Such a search builds no ranked index, whichever of them other jobs add after it is admitted.
 * Ranks must agree on the numbering, so a shared one takes no notice of the indexes that it finds.
 */
static bool makes_do(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                     const struct labels *labels, struct needs needs)
{
    bool has_all = !ranked_cost(tuning, graph).kept &&
                   (!needs.labels || !ranked_labels_cost(graph, labels).kept);
    return graph->base.is_updated && needs.has_pin && (needs.is_distributed || !has_all);
}

struct index_cost search_view_cost(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                                   const struct match_query *query)
{
    struct needs needs = needs_of(query);
    if (makes_do(tuning, graph, query->labels, needs))
        return needs.either_way ? undirected_index_cost(tuning, graph) : (struct index_cost){0};
    struct index_cost cost = ranked_cost(tuning, graph);
    return needs.labels ? index_costs_joined(cost, ranked_labels_cost(graph, query->labels)) : cost;
}

static void use_own_lists(struct call *call, struct cpu_graph *graph,
                          const struct match_query *query, struct needs needs,
                          struct search_view *view)
{
    const struct adjacency *either_way =
        needs.either_way ? undirected_index_get(call, graph) : NULL;
    if (either_way)
        view->lists[EITHER_WAY] = view->lists[ARRIVING] = *either_way;
    view->lists[LEAVING] = graph->lists;
    view->lacks_arriving = graph->base.directed;
    view->labels = needs.labels ? query->labels->of_vertex : NULL;
}

static void use_ranked_indexes(struct call *call, struct cpu_graph *graph,
                               const struct match_query *query, struct needs needs,
                               struct search_view *view)
{
    view->ranked = ranked_get(call, graph);
    for (int direction = 0; view->ranked && direction < DIRECTIONS; direction++)
        view->lists[direction] = adjacency_over(&view->ranked->lists[direction]);
    const struct ranked_labels *labels =
        needs.labels ? ranked_labels_get(call, graph, query->labels) : NULL;
    if (labels) {
        view->labels = labels->of_vertex;
        view->members = &labels->members;
    }
}

bool search_view_get(struct call *call, struct cpu_graph *graph, const struct match_query *query,
                     struct search_view *view)
{
    struct needs needs = needs_of(query);
    *view = (struct search_view){.vertices = graph->base.vertices};
    (makes_do(call->tuning, graph, query->labels, needs) ? use_own_lists : use_ranked_indexes)(
        call, graph, query, needs, view);
    return !call->failed;
}
