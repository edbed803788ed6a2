#include "cpu/match/indexes.h"

#include "cpu/graph/flatten.h"
#include "cpu/runtime/team.h"

static void note_numbers(void *context, struct team_range numbers)
{
    const struct ranked *ranked = context;
    for (uint32_t number = numbers.begin; number < numbers.end; number++)
        ranked->numbers[ranked->dag->graph_vertices[number]] = number;
}

static bool fill_ranked(struct call *call, struct cpu_index *index, const void *context)
{
    const struct cpu_graph *graph = context;
    struct ranked *ranked = (struct ranked *)index;
    ranked->dag = dag_peek(graph, ORIENT_DEGREE);
    ranked->numbers = arrays_add(call, &index->arrays, graph->base.vertices, sizeof(uint32_t));
    team_for(call, graph->base.vertices, note_numbers, ranked);
    relist(call, &index->arrays, &ranked->dag->lists, NULL, EITHER_WAY, &ranked->lists[EITHER_WAY]);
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

static const struct cpu_index_type csr_index = {
    {.name = "degree-ordered CSR"}, sizeof(struct ranked), fill_ranked};

const struct ranked *ranked_get(struct call *call, struct cpu_graph *graph)
{
    dag_get(call, graph, ORIENT_DEGREE);
    return cpu_index_get(call, &graph->base, &csr_index, 0, graph);
}

struct labelling {
    const struct labels *labels;
    const struct dag *dag;
    struct ranked_labels *ranked;
};

static void renumber(void *context, struct team_range numbers)
{
    const struct labelling *labelling = context;
    for (uint32_t number = numbers.begin; number < numbers.end; number++)
        labelling->ranked->of_vertex[number] =
            labelling->labels->of_vertex[labelling->dag->graph_vertices[number]];
}

/* On one thread and in order, so that the lists come out sorted. */
static void deal_members(struct call *call, const struct ranked_labels *ranked, uint32_t vertices)
{
    struct arrays scratch = {0};
    const struct csr *members = &ranked->members;
    uint32_t *dealt = arrays_add_zeroed(call, &scratch, members->vertices, sizeof *dealt);
    for (uint64_t first = 0; first < vertices && call_continues(call); first += call->tuning->grain)
        for (uint32_t v = first; v < smaller(first + call->tuning->grain, vertices); v++) {
            uint32_t label = ranked->of_vertex[v];
            if (label != NO_LABEL)
                members->targets[members->offsets[label] + dealt[label]++] = v;
        }
    arrays_free(call, &scratch);
}

static bool fill_labels(struct call *call, struct cpu_index *index, const void *source)
{
    struct labelling labelling = *(const struct labelling *)source;
    const struct labels *labels = labelling.labels;
    uint32_t vertices = labelling.dag->lists.vertices;
    struct ranked_labels *ranked = labelling.ranked = (struct ranked_labels *)index;
    ranked->of_vertex = arrays_add(call, &index->arrays, vertices, sizeof *ranked->of_vertex);
    if (!team_for(call, vertices, renumber, &labelling) ||
        !csr_add_offsets(call, &index->arrays, &ranked->members, labels->count))
        return false;
    for (uint32_t label = 0; label < labels->count; label++)
        ranked->members.offsets[label] = labels->sizes[label];
    csr_add_targets(call, &index->arrays, &ranked->members);
    deal_members(call, ranked, vertices);
    return !call->failed;
}

static const struct cpu_index_type labels_index = {
    {.name = "degree-ordered labels"}, sizeof(struct ranked_labels), fill_labels};

const struct ranked_labels *ranked_labels_get(struct call *call, struct cpu_graph *graph,
                                              const struct labels *labels)
{
    struct labelling source = {labels, .dag = dag_get(call, graph, ORIENT_DEGREE)};
    return cpu_index_get(call, &graph->base, &labels_index, 0, &source);
}

struct index_cost ranked_cost(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                              const struct labels *labels)
{
    struct index_cost cost = dag_cost(tuning, graph, ORIENT_DEGREE);
    struct csr dag = dag_bounds(graph, ORIENT_DEGREE), sizes = adjacency_sizes(&graph->lists);
    uint64_t by_vertex = array_bytes(dag.vertices, sizeof(uint32_t));
    if (!indexes_peek(&graph->base.indexes, &csr_index.base, 0)) {
        uint64_t whole = csr_bytes(dag.vertices, 2 * dag.arcs);
        cost = index_costs_joined(
            cost, (struct index_cost){array_bytes(1, sizeof(struct ranked)) + whole + by_vertex,
                                      relist_bytes(tuning, &dag, EITHER_WAY) - whole});
        /* A CSR of one direction takes less to make than one of both from the same arcs. */
        if (graph->base.directed)
            cost = index_costs_joined(
                cost, (struct index_cost){2 * csr_bytes(dag.vertices, graph->base.edges),
                                          flattened_bytes(&graph->lists) +
                                              relist_bytes(tuning, &sizes, EITHER_WAY)});
    }
    if (labels && !indexes_peek(&graph->base.indexes, &labels_index.base, 0))
        cost = index_costs_joined(
            cost, (struct index_cost){array_bytes(1, sizeof(struct ranked_labels)) + by_vertex +
                                          csr_bytes(labels->count, dag.vertices),
                                      array_bytes(labels->count, sizeof(uint32_t))});
    return cost;
}
