#include "cpu/match/decompose/flat.h"

#include "cpu/runtime/team.h"

struct making {
    const struct workbench *bench;
    const struct node *node;
    struct node_record *record;
};

/* Whether the rising `list`, which is read on from call to call, has the id. */
static bool comes_to(struct span *list, uint32_t id)
{
    bool is_next = list->length && list->ids[0] == id;
    *list = span_skip(*list, is_next);
    return is_next;
}

/* Without targets, it gives each list's length. */
static void filter_lists(void *context, struct team_range vertices)
{
    const struct making *making = context;
    const struct csr *all = making->bench->ordered->csr;
    const struct node *node = making->node;
    struct csr *lists = &making->record->lists;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        struct span list = list_of(&all[EITHER_WAY], vertex);
        struct span out = list_of(&all[LEAVING], vertex), in = list_of(&all[ARRIVING], vertex);
        uint64_t kept = 0;
        for (const uint32_t *id = list.ids; id < list.ids + list.length; id++) {
            bool leaves = comes_to(&out, *id), arrives = comes_to(&in, *id);
            if (!(node->directions & (leaves == arrives ? BOTH_WAYS
                                      : leaves          ? ONLY_OUT
                                                        : ONLY_IN)) ||
                (node->label != NO_LABEL && making->bench->labels[*id] != node->label))
                continue;
            if (lists->targets)
                lists->targets[lists->offsets[vertex] + kept] = *id;
            kept++;
        }
        if (!lists->targets)
            lists->offsets[vertex] = kept;
    }
}

static void make_lists(struct call *call, struct making *making)
{
    const struct csr *all = &making->bench->ordered->csr[EITHER_WAY];
    struct node_record *record = making->record;
    record->lists = *all;
    if (making->node->directions == ANY_WAY && making->node->label == NO_LABEL)
        return;
    record->lists = (struct csr){0};
    if (csr_add_offsets(call, &record->arrays, &record->lists, all->vertices) &&
        team_for_lists(call, all->offsets, all->vertices, filter_lists, making) &&
        csr_add_targets(call, &record->arrays, &record->lists))
        team_for_lists(call, all->offsets, all->vertices, filter_lists, making);
}

static void sum_neighbours(void *context, struct team_range vertices)
{
    const struct making *making = context;
    const struct workbench *bench = making->bench;
    const struct node *node = making->node;
    const struct csr *lists = &bench->records[node->lists].lists;
    const uint64_t *at_edges = bench->records[node->inputs[0] / 2].values;
    const uint128_t *at_ends = bench->records[node->inputs[1] / 2].values;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        uint64_t first = lists->offsets[vertex], end = lists->offsets[vertex + 1];
        uint128_t sum = at_edges || at_ends ? 0 : end - first;
        for (uint64_t entry = first; entry < end && (at_edges || at_ends); entry++)
            sum +=
                (at_ends ? at_ends[lists->targets[entry]] : 1) * (at_edges ? at_edges[entry] : 1);
        ((uint128_t *)making->record->values)[vertex] = sum;
    }
}

static void combine_vertices(void *context, struct team_range vertices)
{
    const struct making *making = context;
    const struct workbench *bench = making->bench;
    const struct node *node = making->node;
    uint128_t *values = making->record->values, total = 0;
    bool is_sum = node->kind == NODE_SUM;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        uint128_t value =
            !is_sum && (node->label == NO_LABEL || bench->labels[vertex] == node->label);
        for (int i = 0; i < node->input_count; i++) {
            uint16_t input = node->inputs[i] / 2;
            bool is_number = decomposition_node(bench->plan, input)->extent == OVER_GRAPH;
            uint128_t term = vertex_weight(bench, input, is_number ? 0 : vertex);
            value = is_sum ? value + term * (uint128_t)node->coefficients[i] : value * term;
        }
        total += value;
        if (node->extent == OVER_VERTICES)
            values[vertex] = value;
    }
    if (node->extent == OVER_GRAPH)
        atomic_add_wide(values, total);
}

static uint64_t edge_input(const struct making *making, weight_ref weight, uint32_t from,
                           uint64_t entry)
{
    const struct node_record *records = making->bench->records;
    uint16_t lists = decomposition_node(making->bench->plan, weight / 2)->lists;
    uint32_t to = records[making->node->lists].lists.targets[entry];
    if (weight % 2)
        entry = entry_of(&records[lists].lists, to, from);
    else if (lists != making->node->lists)
        entry = entry_of(&records[lists].lists, from, to);
    return entry == NO_ENTRY ? 0 : ((const uint64_t *)records[weight / 2].values)[entry];
}

static void combine_edges(void *context, struct team_range vertices)
{
    const struct making *making = context;
    const struct node *node = making->node;
    const uint64_t *offsets = making->bench->records[node->lists].lists.offsets;
    for (uint32_t from = vertices.begin; from < vertices.end; from++)
        for (uint64_t entry = offsets[from]; entry < offsets[from + 1]; entry++) {
            uint64_t value = node->kind == NODE_PRODUCT;
            for (int i = 0; i < node->input_count; i++) {
                uint64_t term = edge_input(making, node->inputs[i], from, entry);
                value = node->kind == NODE_SUM ? value + term : value * term;
            }
            ((uint64_t *)making->record->values)[entry] = value;
        }
}

static void mark_pins(const struct making *making)
{
    const struct node *node = making->node;
    const uint32_t *pins = node->count ? making->bench->query->listed + node->first : &node->pin;
    for (uint32_t i = 0; i < larger(node->count, 1); i++)
        ((uint128_t *)making->record->values)[making->bench->ordered->numbers[pins[i]]] = 1;
}

void node_make(struct call *call, const struct workbench *bench, uint16_t number)
{
    const struct node *node = decomposition_node(bench->plan, number);
    struct node_record *record = &bench->records[number];
    struct making making = {bench, node, record};
    if (node->kind == NODE_LISTS)
        make_lists(call, &making);
    if (node->kind == NODE_LISTS || node->kind == NODE_COLUMN)
        return;

    const struct csr *lists = &bench->records[node->lists].lists;
    uint32_t vertices = bench->ordered->dag->csr.vertices;
    if (node->extent == OVER_GRAPH)
        record->values = &bench->totals[bench->plan->stages[bench->plan->stage_of[number]].total];
    else if (node->extent == OVER_EDGES)
        record->values = arrays_add_zeroed(call, &record->arrays, lists->arcs, sizeof(uint64_t));
    else
        record->values = arrays_add_zeroed(call, &record->arrays, vertices, sizeof(uint128_t));
    if (call->failed || node->kind == NODE_CORE)
        return;
    if (node->kind == NODE_PINS)
        mark_pins(&making);
    else if (node->lists)
        team_for_lists(call, lists->offsets, vertices,
                       node->kind == NODE_NEIGHBOURS ? sum_neighbours : combine_edges, &making);
    else
        team_for(call, vertices, combine_vertices, &making);
}
