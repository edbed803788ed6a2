/* A clique with labels, arcs or lists of pins, as the engines count it. Each vertex of the pattern
 * is a role. A root takes one, and its matrix has a row for each other role that a member could
 * take. Two rows are joined only if their roles differ and allow the members' edge, so the cliques
 * in the matrix are the matches. Host and device code share this. */
#pragma once

#include "query/pattern.h"
#include "runtime/portable.h"

enum { MAX_ROLES = 8 };

/* The arcs between a vertex and an earlier one. An undirected edge has both. */
enum { ARC_DOWN = 1, ARC_UP = 2, BOTH_ARCS = 3 };
/* Sets of those three, as masks. */
enum { ANY_ARCS = 1 << ARC_DOWN | 1 << ARC_UP | 1 << BOTH_ARCS };

struct clique_roles {
    /* 0 for a bare clique. 1 if the pattern's vertices are all alike, and share the role. */
    uint32_t count;
    uint32_t labels[MAX_ROLES];
    struct pin_list lists[MAX_ROLES];
    /* By the roles of a vertex and of an earlier one: the arcs that they may have. Where a symmetry
     * of the pattern would find a subgraph twice, one order of the roles allows none. */
    uint8_t allowed[MAX_ROLES][MAX_ROLES];
    /* The roles that a clique's last vertex can have. */
    uint32_t root_count;
    uint8_t of_root[MAX_ROLES];
    bool has_labels, has_arcs;
};

/* For a pattern that is a clique without single pins. False if it has too many roles. */
bool clique_roles_of(const struct pattern *pattern, struct clique_roles *roles);
/* Whether so few vertices can take some role that a search from those is the better way. */
bool clique_roles_are_rare(const struct clique_roles *roles, uint32_t vertices,
                           const struct labels *labels);

/* The mask of the roles that a vertex can take. `listed` is what the lists of pins are parts of. */
PORTABLE_FUNCTION uint32_t roles_of_vertex(const struct clique_roles *roles, uint32_t vertex,
                                           uint32_t label, const uint32_t *listed)
{
    uint32_t mask = 0;
    for (uint32_t role = 0; role < roles->count; role++) {
        uint32_t first = roles->lists[role].first, count = roles->lists[role].count;
        for (; count > 1; count -= count / 2)
            first += listed[first + count / 2] <= vertex ? count / 2 : 0;
        if ((roles->labels[role] == NO_LABEL || roles->labels[role] == label) &&
            (!count || listed[first] == vertex))
            mask |= 1U << role;
    }
    return mask;
}

/* Byte `arcs` is the mask of the roles that an earlier vertex with those arcs can take. */
PORTABLE_FUNCTION uint32_t roles_before(const struct clique_roles *roles, uint32_t role)
{
    uint32_t masks = 0;
    for (uint32_t other = 0; other < roles->count; other++)
        for (uint32_t arcs = ARC_DOWN; arcs <= BOTH_ARCS; arcs++)
            masks |= (uint32_t)(roles->allowed[role][other] >> arcs & 1) << (8 * arcs + other);
    return masks;
}

/* A matrix has its rows in parts, one for each role but the root's. */
PORTABLE_FUNCTION uint32_t role_parts(const struct clique_roles *roles)
{
    return roles->count - (roles->count > 1);
}

PORTABLE_FUNCTION uint32_t role_of_part(const struct clique_roles *roles, uint32_t root_role,
                                        uint32_t part)
{
    return part + (roles->count > 1 && part >= root_role);
}
