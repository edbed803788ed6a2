#include "cpu/match/summation/roles.h"

#include "cpu/runtime/team.h"

#include <string.h>

struct dag_arcs {
    struct cpu_index index;
    const struct cpu_graph *graph; /* Only while it is being filled. */
    uint8_t *of_edge;
};

static void find_arcs(void *context, struct team_range vertices)
{
    const struct dag_arcs *arcs = context;
    const struct adjacency *lists = &arcs->graph->lists;
    const struct dag *dag = dag_peek(arcs->graph, ORIENT_DEGREE);
    for (uint32_t later = vertices.begin; later < vertices.end; later++) {
        uint32_t from = dag_graph_vertex(dag, later);
        struct span leaving = adjacency_list(lists, from);
        for (uint64_t edge = dag->csr.offsets[later]; edge < dag->csr.offsets[later + 1]; edge++) {
            uint32_t to = dag_graph_vertex(dag, dag->csr.targets[edge]);
            arcs->of_edge[edge] = !span_contains(leaving, to)                      ? ARC_UP
                                  : span_contains(adjacency_list(lists, to), from) ? BOTH_ARCS
                                                                                   : ARC_DOWN;
        }
    }
}

static bool fill_arcs(struct call *call, struct cpu_index *index, const void *graph)
{
    struct dag_arcs *arcs = (struct dag_arcs *)index;
    const struct csr *dag = &dag_peek(graph, ORIENT_DEGREE)->csr;
    arcs->graph = graph;
    arcs->of_edge = arrays_add(call, &index->arrays, dag->arcs, sizeof *arcs->of_edge);
    return team_for_lists(call, dag->offsets, dag->vertices, find_arcs, arcs);
}

static const struct cpu_index_type arcs_index = {
    {.name = "arcs of the dag"}, sizeof(struct dag_arcs), fill_arcs};

struct index_cost role_graph_cost(const struct cpu_graph *graph, const struct clique_roles *roles)
{
    struct index_cost cost = {.scratch = array_bytes(1, sizeof(struct role_graph)) +
                                         array_bytes(graph->base.vertices, sizeof(uint8_t))};
    if (roles->has_arcs && !indexes_peek(&graph->base.indexes, &arcs_index.base, 0))
        cost.kept = array_bytes(1, sizeof(struct dag_arcs)) +
                    array_bytes(graph->base.edges, sizeof(uint8_t));
    return cost;
}

struct casting {
    const struct role_graph *graph;
    const struct match_query *query;
};

static void find_roles(void *context, struct team_range vertices)
{
    const struct role_graph *graph = ((struct casting *)context)->graph;
    const struct match_query *query = ((struct casting *)context)->query;
    for (uint32_t number = vertices.begin; number < vertices.end; number++) {
        uint32_t vertex = dag_graph_vertex(graph->dag, number);
        uint32_t label = query->labels ? query->labels->of_vertex[vertex] : NO_LABEL;
        graph->masks[number] = (uint8_t)roles_of_vertex(graph->roles, vertex, label, query->listed);
    }
}

const struct role_graph *role_graph_get(struct call *call, struct arrays *arrays,
                                        struct cpu_graph *graph, const struct match_query *query)
{
    const struct clique_roles *roles = &query->plan->summation.roles;
    const struct dag *dag = dag_get(call, graph, ORIENT_DEGREE);
    const struct dag_arcs *arcs =
        roles->has_arcs ? cpu_index_get(call, &graph->base, &arcs_index, 0, graph) : NULL;
    struct role_graph *made = arrays_add(call, arrays, 1, sizeof *made);
    uint8_t *masks = arrays_add(call, arrays, graph->base.vertices, sizeof *masks);
    if (call->failed)
        return NULL;
    *made = (struct role_graph){roles, dag, masks, arcs ? arcs->of_edge : NULL};
    for (uint32_t role = 0; role < roles->count; role++)
        made->before[role] = roles_before(roles, role);
    return team_for(call, graph->base.vertices, find_roles, &(struct casting){made, query}) ? made
                                                                                            : NULL;
}

static uint32_t roles_allowed(const struct role_graph *graph, uint32_t later_role, uint64_t edge)
{
    return graph->before[later_role] >> 8 * (graph->arcs ? graph->arcs[edge] : BOTH_ARCS);
}

struct span role_rows_list(const struct role_graph *graph, uint32_t root, uint32_t root_role,
                           struct role_rows *rows)
{
    const struct csr *dag = &graph->dag->csr;
    uint32_t taken = graph->masks[root] & 1U << root_role, count = 0, row = 0;
    for (uint64_t edge = dag->offsets[root]; taken && edge < dag->offsets[root + 1]; edge++) {
        uint32_t mask = graph->masks[dag->targets[edge]] & roles_allowed(graph, root_role, edge);
        rows->ids[count] = dag->targets[edge];
        rows->members[count].mask = mask;
        count += mask != 0;
        taken |= mask;
    }
    if (taken != (1U << graph->roles->count) - 1)
        return (struct span){0};
    for (uint32_t part = 0; part < MAX_ROLES; part++) {
        rows->part_starts[part] = row;
        uint32_t role = role_of_part(graph->roles, root_role, part);
        for (uint32_t i = 0; part < role_parts(graph->roles) && i < count; i++) {
            rows->members[i].of_role[role] = row;
            row += rows->members[i].mask >> role & 1;
        }
    }
    return (struct span){rows->ids, count};
}

void role_rows_join(const struct role_graph *graph, const struct role_rows *rows, uint32_t index,
                    struct matches matches, uint32_t count, struct bit_matrix matrix)
{
    const struct member_rows *later = &rows->members[index];
    uint64_t first_edge = graph->dag->csr.offsets[rows->ids[index]];
    for (uint32_t roles = later->mask; roles; roles &= roles - 1) {
        uint32_t role = __builtin_ctz(roles), own = later->of_role[role];
        memset(matrix_row(matrix, own), 0, (own / ROW_WORD_BITS + 1) * sizeof *matrix.words);
        for (uint32_t i = 0; i < count; i++) {
            const struct member_rows *earlier = &rows->members[matches.in_a[i]];
            uint64_t edge = graph->arcs ? first_edge + matches.in_b[i] : 0;
            for (uint32_t fits = earlier->mask & roles_allowed(graph, role, edge); fits;
                 fits &= fits - 1) {
                uint32_t other = earlier->of_role[__builtin_ctz(fits)],
                         column = smaller(own, other);
                matrix_row(matrix, larger(own, other))[column / ROW_WORD_BITS] |=
                    UINT64_C(1) << column % ROW_WORD_BITS;
            }
        }
    }
}
