#include "cpu/match/ranked.h"

#include "cpu/graph/flatten.h"
#include "cpu/runtime/team.h"

struct ranked_source {
    const struct cpu_graph *graph;
    const struct dag *dag;
};

struct form_cost ranked_cost(const struct cpu_tuning *tuning, const struct cpu_graph *graph)
{
    if (forms_peek(&graph->base.forms, FORM_RANKED_LISTS))
        return (struct form_cost){0};
    struct adjacency dag = dag_bounds(graph, ORIENT_DEGREE);
    uint64_t whole = adjacency_bytes(dag.vertices, 2 * dag.arcs);
    struct form_cost cost = {
        .kept = array_bytes(1, sizeof(struct ranked)) + whole +
                array_bytes(dag.vertices, sizeof(uint32_t)),
        .scratch = relist_bytes(tuning, &dag, EITHER_WAY) - whole,
    };
    if (graph->base.directed) {
        /* Lists of one direction take less to make than lists of both from the same arcs. */
        uint64_t one_way = adjacency_bytes(dag.vertices, graph->base.edges);
        struct adjacency sizes = shared_lists_sizes(&graph->lists);
        uint64_t scratch =
            flattened_bytes(&graph->lists) + relist_bytes(tuning, &sizes, EITHER_WAY);
        cost = form_costs_joined(cost, (struct form_cost){2 * one_way, scratch});
    }
    return form_costs_joined(dag_cost(tuning, graph, ORIENT_DEGREE), cost);
}

static void note_numbers(void *context, struct team_share numbers)
{
    const struct ranked *ranked = context;
    for (uint32_t number = numbers.begin; number < numbers.end; number++)
        ranked->numbers[ranked->dag->graph_vertices[number]] = number;
}

static bool fill_ranked(struct call *call, struct cpu_form *form, const void *context)
{
    const struct ranked_source *source = context;
    const struct cpu_graph *graph = source->graph;
    struct ranked *ranked = (struct ranked *)form;
    ranked->dag = source->dag;
    ranked->numbers = arrays_add(call, &form->arrays, graph->base.vertices, sizeof(uint32_t));
    team_for(call, graph->base.vertices, note_numbers, ranked);
    relist(call, &form->arrays, &source->dag->lists, NULL, EITHER_WAY, &ranked->lists[EITHER_WAY]);
    ranked->lists[LEAVING] = ranked->lists[ARRIVING] = ranked->lists[EITHER_WAY];
    if (graph->base.directed) {
        struct arrays scratch = {0};
        struct adjacency arcs = flattened(call, &scratch, &graph->lists);
        for (enum direction direction = LEAVING; direction <= ARRIVING; direction++)
            relist(call, &form->arrays, &arcs, ranked->numbers, direction,
                   &ranked->lists[direction]);
        arrays_free(call, &scratch);
    }
    return !call->failed;
}

const struct ranked *ranked_get(struct call *call, struct cpu_graph *graph)
{
    struct ranked_source source = {graph, dag_get(call, graph, ORIENT_DEGREE)};
    struct form_recipe recipe = {FORM_RANKED_LISTS, sizeof(struct ranked), fill_ranked, &source};
    return cpu_form_get(call, &graph->base, recipe);
}
