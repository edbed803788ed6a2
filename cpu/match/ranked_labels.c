#include "cpu/match/ranked_labels.h"

#include "cpu/runtime/team.h"

struct labelling {
    const struct labels *labels;
    const struct dag *dag;
    struct ranked_labels *ranked;
};

static cpu_index_filler fill_labels;
static const struct cpu_index_type ordered_labels_index = {
    {.name = "degree-ordered labels"}, sizeof(struct ranked_labels), fill_labels};

struct index_cost ranked_labels_cost(const struct cpu_graph *graph, const struct labels *labels)
{
    if (indexes_peek(&graph->base.indexes, &ordered_labels_index.base, 0))
        return (struct index_cost){0};
    return (struct index_cost){
        .kept = array_bytes(1, sizeof(struct ranked_labels)) +
                array_bytes(graph->base.vertices, sizeof(uint32_t)) +
                csr_bytes(labels->count, graph->base.vertices),
        .scratch = array_bytes(labels->count, sizeof(uint32_t)),
    };
}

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

const struct ranked_labels *ranked_labels_get(struct call *call, struct cpu_graph *graph,
                                              const struct labels *labels)
{
    struct labelling source = {labels, .dag = dag_get(call, graph, ORIENT_DEGREE)};
    return cpu_index_get(call, &graph->base, &ordered_labels_index, 0, &source);
}
