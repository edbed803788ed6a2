/* A triangle with roles (query/roles.h). There are at most six ways to give the roles to the
 * vertices of a triangle in the graph, taken in the dag's order. Each vertex and each side allows
 * some of the ways, and the triangle counts once for each that all of them allow. So one pass over
 * the triangles serves every way. Host and device code share this. */
#pragma once

#include "query/roles.h"

enum { TRIAD_ROLES = 3 };

/* Masks of ways, a byte each: by the mask of a vertex's roles, and by a side's arcs. */
struct triad_ways {
    uint64_t of_last, of_middle, of_first;
    uint32_t last_to_middle, last_to_first, middle_to_first;
    bool is_same_for_all; /* Every vertex can take every role. */
};

struct triad_ways triad_ways_of(const struct clique_roles *roles);

PORTABLE_FUNCTION uint32_t ways_at(uint64_t masks, uint32_t roles_or_arcs)
{
    return (uint8_t)(masks >> 8 * roles_or_arcs);
}

/* A side's masks, with only `ways` left in each. */
PORTABLE_FUNCTION uint32_t side_within(uint32_t masks, uint32_t ways)
{
    return masks & ways * 0x01010101U;
}
