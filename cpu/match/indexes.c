#include "cpu/match/indexes.h"

#include "cpu/graph/flatten.h"
#include "cpu/runtime/team.h"

static void note_numbers(void *context, struct team_range numbers)
{
    const struct ordered_csr *ordered = context;
    for (uint32_t number = numbers.begin; number < numbers.end; number++)
        ordered->numbers[ordered->dag->graph_vertices[number]] = number;
}

static bool fill_ordered(struct call *call, struct cpu_index *index, const void *context)
{
    const struct cpu_graph *graph = context;
    struct ordered_csr *ordered = (struct ordered_csr *)index;
    ordered->dag = dag_peek(graph, ORIENT_DEGREE);
    ordered->numbers = arrays_add(call, &index->arrays, graph->base.vertices, sizeof(uint32_t));
    team_for(call, graph->base.vertices, note_numbers, ordered);
    relist(call, &index->arrays, &ordered->dag->csr, NULL, EITHER_WAY, &ordered->csr[EITHER_WAY]);
    ordered->csr[LEAVING] = ordered->csr[ARRIVING] = ordered->csr[EITHER_WAY];
    if (graph->base.directed) {
        struct arrays scratch = {0};
        struct csr arcs = flattened(call, &scratch, &graph->lists);
        for (enum direction direction = LEAVING; direction <= ARRIVING; direction++)
            relist(call, &index->arrays, &arcs, ordered->numbers, direction,
                   &ordered->csr[direction]);
        arrays_free(call, &scratch);
    }
    return !call->failed;
}

static const struct cpu_index_type csr_index = {
    {.name = "degree-ordered CSR"}, sizeof(struct ordered_csr), fill_ordered};

const struct ordered_csr *ordered_get(struct call *call, struct cpu_graph *graph)
{
    dag_get(call, graph, ORIENT_DEGREE);
    return cpu_index_get(call, &graph->base, &csr_index, 0, graph);
}

struct labelling {
    const struct labels *labels;
    const struct dag *dag;
    struct ordered_labels *ordered;
};

static void renumber(void *context, struct team_range numbers)
{
    const struct labelling *labelling = context;
    for (uint32_t number = numbers.begin; number < numbers.end; number++)
        labelling->ordered->of_vertex[number] =
            labelling->labels->of_vertex[labelling->dag->graph_vertices[number]];
}

/* On one thread and in order, so that the lists come out sorted. */
static void list_members(struct call *call, const struct ordered_labels *ordered, uint32_t vertices)
{
    struct arrays scratch = {0};
    const struct csr *members = &ordered->members;
    uint32_t *listed = arrays_add_zeroed(call, &scratch, members->vertices, sizeof *listed);
    for (uint64_t first = 0; first < vertices && call_continues(call); first += call->tuning->grain)
        for (uint32_t v = first; v < smaller(first + call->tuning->grain, vertices); v++) {
            uint32_t label = ordered->of_vertex[v];
            if (label != NO_LABEL)
                members->targets[members->offsets[label] + listed[label]++] = v;
        }
    arrays_free(call, &scratch);
}

static bool fill_labels(struct call *call, struct cpu_index *index, const void *source)
{
    struct labelling labelling = *(const struct labelling *)source;
    const struct labels *labels = labelling.labels;
    uint32_t vertices = labelling.dag->csr.vertices;
    struct ordered_labels *ordered = labelling.ordered = (struct ordered_labels *)index;
    ordered->of_vertex = arrays_add(call, &index->arrays, vertices, sizeof *ordered->of_vertex);
    if (!team_for(call, vertices, renumber, &labelling) ||
        !csr_add_offsets(call, &index->arrays, &ordered->members, labels->count))
        return false;
    for (uint32_t label = 0; label < labels->count; label++)
        ordered->members.offsets[label] = labels->sizes[label];
    csr_add_targets(call, &index->arrays, &ordered->members);
    list_members(call, ordered, vertices);
    return !call->failed;
}

static const struct cpu_index_type labels_index = {
    {.name = "degree-ordered labels"}, sizeof(struct ordered_labels), fill_labels};

const struct ordered_labels *ordered_labels_get(struct call *call, struct cpu_graph *graph,
                                                const struct labels *labels)
{
    struct labelling source = {labels, .dag = dag_get(call, graph, ORIENT_DEGREE)};
    return cpu_index_get(call, &graph->base, &labels_index, 0, &source);
}

struct index_cost ordered_cost(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                               const struct labels *labels)
{
    struct index_cost cost = dag_cost(tuning, graph, ORIENT_DEGREE);
    struct csr dag = dag_bounds(graph, ORIENT_DEGREE), sizes = adjacency_sizes(&graph->lists);
    uint64_t by_vertex = array_bytes(dag.vertices, sizeof(uint32_t));
    if (!indexes_peek(&graph->base.indexes, &csr_index.base, 0)) {
        uint64_t whole = csr_bytes(dag.vertices, 2 * dag.arcs);
        cost = index_costs_joined(
            cost,
            (struct index_cost){array_bytes(1, sizeof(struct ordered_csr)) + whole + by_vertex,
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
            cost, (struct index_cost){array_bytes(1, sizeof(struct ordered_labels)) + by_vertex +
                                          csr_bytes(labels->count, dag.vertices),
                                      array_bytes(labels->count, sizeof(uint32_t))});
    return cost;
}
