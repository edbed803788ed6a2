#include "cpu/match/ranked.h"

#include "cpu/graph/clean.h"
#include "cpu/graph/undirected.h"
#include "cpu/runtime/team.h"

struct ranked_source {
    const struct cpu_graph *graph;
    const struct dag *dag;
};

struct renumbering {
    const struct adjacency *graph;
    const uint32_t *numbers;
    struct edge *arcs;
    enum direction direction;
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
        .scratch = undirected_bytes(tuning, &dag) - whole,
    };
    if (graph->base.directed) {
        /* Lists of one direction take less to make than lists of both from the same arcs. */
        uint64_t one_way = adjacency_bytes(dag.vertices, graph->base.edges);
        cost = form_costs_joined(
            cost, (struct form_cost){2 * one_way, undirected_bytes(tuning, &graph->adjacency)});
    }
    return form_costs_joined(dag_cost(tuning, graph, ORIENT_DEGREE), cost);
}

static void note_numbers(void *context, struct share numbers)
{
    const struct ranked *ranked = context;
    for (uint32_t number = numbers.begin; number < numbers.end; number++)
        ranked->numbers[ranked->dag->graph_vertices[number]] = number;
}

static void renumber_arcs(void *context, struct share vertices)
{
    const struct renumbering *renumbering = context;
    const struct adjacency *graph = renumbering->graph;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++)
        for (uint64_t arc = graph->offsets[vertex]; arc < graph->offsets[vertex + 1]; arc++) {
            uint32_t from = renumbering->numbers[vertex];
            uint32_t to = renumbering->numbers[graph->targets[arc]];
            renumbering->arcs[arc] = renumbering->direction == LEAVING ? (struct edge){from, to}
                                                                       : (struct edge){to, from};
        }
}

static void add_arcs(struct call *call, struct ranked *ranked, const struct adjacency *graph,
                     enum direction direction)
{
    struct arrays scratch = {0};
    struct edge_block block = {arrays_add(call, &scratch, graph->arcs, sizeof(struct edge)),
                               graph->arcs};
    struct edge_list list = {&block, 1, block.count, graph->vertices, .directed = true};
    struct renumbering renumbering = {graph, ranked->numbers, block.edges, direction};
    struct cleaned cleaned;
    if (team_for_lists(call, graph->offsets, graph->vertices, renumber_arcs, &renumbering) &&
        clean_edges(call, &ranked->form.arrays, &list, &cleaned))
        ranked->lists[direction] = cleaned.adjacency;
    arrays_free(call, &scratch);
}

static bool fill_ranked(struct call *call, struct cpu_form *form, const void *context)
{
    const struct ranked_source *source = context;
    const struct cpu_graph *graph = source->graph;
    struct ranked *ranked = (struct ranked *)form;
    ranked->dag = source->dag;
    ranked->numbers = arrays_add(call, &form->arrays, graph->base.vertices, sizeof(uint32_t));
    team_for(call, graph->base.vertices, note_numbers, ranked);
    undirected_lists(call, &form->arrays, &source->dag->lists, &ranked->lists[EITHER_WAY]);
    for (enum direction direction = LEAVING; direction <= ARRIVING; direction++)
        if (graph->base.directed)
            add_arcs(call, ranked, &graph->adjacency, direction);
        else
            ranked->lists[direction] = ranked->lists[EITHER_WAY];
    return !call->failed;
}

const struct ranked *ranked_get(struct call *call, struct cpu_graph *graph)
{
    struct ranked_source source = {graph, dag_get(call, graph, ORIENT_DEGREE)};
    struct form_recipe recipe = {FORM_RANKED_LISTS, sizeof(struct ranked), fill_ranked, &source};
    return cpu_form_get(call, &graph->base, recipe);
}
