#include "cpu/match/ranked.h"

#include "cpu/graph/flatten.h"
#include "cpu/runtime/team.h"

struct ranked_source {
    const struct cpu_graph *graph;
    const struct dag *dag;
};

static cpu_index_filler fill_ranked;
static const struct cpu_index_type ordered_index = {
    {.name = "degree-ordered CSR"}, sizeof(struct ranked), fill_ranked};

struct index_cost ranked_cost(const struct cpu_tuning *tuning, const struct cpu_graph *graph)
{
    if (indexes_peek(&graph->base.indexes, &ordered_index.base, 0))
        return (struct index_cost){0};
    struct csr dag = dag_bounds(graph, ORIENT_DEGREE);
    uint64_t whole = csr_bytes(dag.vertices, 2 * dag.arcs);
    struct index_cost cost = {
        .kept = array_bytes(1, sizeof(struct ranked)) + whole +
                array_bytes(dag.vertices, sizeof(uint32_t)),
        .scratch = relist_bytes(tuning, &dag, EITHER_WAY) - whole,
    };
    if (graph->base.directed) {
        /* Lists of one direction take less to make than lists of both from the same arcs. */
        uint64_t one_way = csr_bytes(dag.vertices, graph->base.edges);
        struct csr sizes = adjacency_sizes(&graph->lists);
        uint64_t scratch =
            flattened_bytes(&graph->lists) + relist_bytes(tuning, &sizes, EITHER_WAY);
        cost = index_costs_joined(cost, (struct index_cost){2 * one_way, scratch});
    }
    return index_costs_joined(dag_cost(tuning, graph, ORIENT_DEGREE), cost);
}

static void note_numbers(void *context, struct team_range numbers)
{
    const struct ranked *ranked = context;
    for (uint32_t number = numbers.begin; number < numbers.end; number++)
        ranked->numbers[ranked->dag->graph_vertices[number]] = number;
}

static bool fill_ranked(struct call *call, struct cpu_index *index, const void *context)
{
    const struct ranked_source *source = context;
    const struct cpu_graph *graph = source->graph;
    struct ranked *ranked = (struct ranked *)index;
    ranked->dag = source->dag;
    ranked->numbers = arrays_add(call, &index->arrays, graph->base.vertices, sizeof(uint32_t));
    team_for(call, graph->base.vertices, note_numbers, ranked);
    relist(call, &index->arrays, &source->dag->lists, NULL, EITHER_WAY, &ranked->lists[EITHER_WAY]);
    ranked->lists[LEAVING] = ranked->lists[ARRIVING] = ranked->lists[EITHER_WAY];
    if (graph->base.directed) {
        struct arrays scratch = {0};
        struct csr arcs = flattened(call, &scratch, &graph->lists);
        for (enum direction direction = LEAVING; direction <= ARRIVING; direction++)
            relist(call, &index->arrays, &arcs, ranked->numbers, direction,
                   &ranked->lists[direction]);
        arrays_free(call, &scratch);
    }
    return !call->failed;
}

const struct ranked *ranked_get(struct call *call, struct cpu_graph *graph)
{
    struct ranked_source source = {graph, dag_get(call, graph, ORIENT_DEGREE)};
    return cpu_index_get(call, &graph->base, &ordered_index, 0, &source);
}
