/* The rows of a root's matrix, for a clique with roles (query/roles.h). */
#pragma once

#include "cpu/sets/matrix.h"
#include "cpu/triangles/dag.h"
#include "jobs/match/match.h"

struct role_graph {
    const struct clique_roles *roles;
    const struct dag *dag;
    uint8_t *masks;             /* [vertices]: the roles that each can take. */
    const uint8_t *arcs;        /* Of the dag's edges; NULL if the roles ask for none. */
    uint32_t before[MAX_ROLES]; /* See roles_before(). */
};

/* With its index, if the graph lacks that. Never blocks. */
struct index_cost role_graph_cost(const struct cpu_graph *graph, const struct clique_roles *roles);
/* Lives in `arrays`. NULL if the call has failed. */
const struct role_graph *role_graph_get(struct call *call, struct arrays *arrays,
                                        struct cpu_graph *graph, const struct match_query *query);

/* The members of a root's list that can take some role, and their rows. */
struct role_rows {
    uint32_t *ids;
    struct member_rows {
        uint32_t mask, of_role[MAX_ROLES];
    } * members;
    uint32_t part_starts[MAX_ROLES]; /* The last is the number of rows. */
};

/* Returns the members, or none if some role would be left without. */
struct span role_rows_list(const struct role_graph *graph, uint32_t root, uint32_t root_role,
                           struct role_rows *rows);
/* Enters the edges from the member at `index` to the earlier ones, which must have had their turn.
 * They are `count` matches of the members with its list; `in_b` is read only if there are arcs. */
void role_rows_join(const struct role_graph *graph, const struct role_rows *rows, uint32_t index,
                    struct matches matches, uint32_t count, struct bit_matrix matrix);
