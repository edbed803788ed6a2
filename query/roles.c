#include "query/roles.h"

#include "query/mask.h"
#include "query/symmetry.h"

/* Counting by roles looks at every edge, and a search only at those near its first vertices. */
enum { RARE_ROLE_DIVISOR = 512 };

static uint8_t arcs_allowed(const struct pattern *pattern, int later, int earlier)
{
    int needed = (mask_has(pattern->arcs[later], earlier) ? ARC_DOWN : 0) |
                 (mask_has(pattern->arcs[earlier], later) ? ARC_UP : 0);
    return needed ? 1 << needed | (pattern->induced ? 0 : 1 << BOTH_ARCS) : ANY_ARCS;
}

bool clique_roles_of(const struct pattern *pattern, struct clique_roles *roles)
{
    const struct control unstopped = {0};
    struct symmetry symmetry;
    struct colouring colouring;
    symmetry_start(&symmetry, pattern, &unstopped, &colouring);
    bool are_alike = symmetry.twins[0] == mask_below(pattern->vertices);
    if (!are_alike && pattern->vertices > MAX_ROLES)
        return false;
    int count = are_alike ? 1 : pattern->vertices;
    *roles = (struct clique_roles){count};
    for (int role = 0; role < count; role++) {
        roles->labels[role] = pattern->labels[role];
        roles->lists[role] = pattern->lists[role];
        roles->has_labels |= pattern->labels[role] != NO_LABEL;
        roles->has_arcs |= pattern->arcs[role] != 0;
        for (int other = 0; other < count; other++)
            if (other != role || are_alike)
                roles->allowed[role][other] = arcs_allowed(pattern, role, other + are_alike);
    }
    /* Each vertex comes after the rest of its orbit under the symmetries that fix those before it.
     */
    uint64_t never_last = 0;
    for (int role = 0; role < count; role++) {
        if (!mask_has(never_last, role))
            roles->of_root[roles->root_count++] = (uint8_t)role;
        uint64_t orbit =
            are_alike ? 0 : symmetry_orbit(&symmetry, &colouring, role) & ~mask_of(role);
        never_last |= orbit;
        while (orbit)
            roles->allowed[mask_take(&orbit)][role] = 0;
        struct colouring all = colouring;
        symmetry_fix(&symmetry, &all, role, &colouring);
    }
    return true;
}

bool clique_roles_are_rare(const struct clique_roles *roles, uint32_t vertices,
                           const struct labels *labels)
{
    uint32_t few = vertices / RARE_ROLE_DIVISOR;
    for (uint32_t role = 0; roles->count > 1 && role < roles->count; role++)
        if ((roles->lists[role].count && roles->lists[role].count < few) ||
            (labels && roles->labels[role] != NO_LABEL && labels->sizes[roles->labels[role]] < few))
            return true;
    /* The engines number each vertex in each role of a root. */
    return (uint64_t)vertices * roles->root_count >= UINT32_MAX;
}
