#include "query/triad.h"

static uint64_t by_roles(uint32_t role)
{
    uint64_t masks = 0;
    for (uint32_t held = 0; held < 1 << TRIAD_ROLES; held++)
        masks |= (uint64_t)(held >> role & 1) << 8 * held;
    return masks;
}

static uint32_t by_arcs(uint32_t allowed)
{
    uint32_t masks = 0;
    for (uint32_t arcs = ARC_DOWN; arcs <= BOTH_ARCS; arcs++)
        masks |= (allowed >> arcs & 1) << 8 * arcs;
    return masks;
}

struct triad_ways triad_ways_of(const struct clique_roles *roles)
{
    struct triad_ways ways = {.is_same_for_all = !roles->has_labels};
    uint32_t parts = role_parts(roles), way = 0;
    for (uint32_t last = 0; last < roles->count; last++) {
        ways.is_same_for_all &= !roles->lists[last].count;
        for (uint32_t part = 0; part < parts; part++, way++) {
            uint32_t middle = role_of_part(roles, last, part);
            uint32_t first = role_of_part(roles, last, parts - 1 - part);
            ways.of_last |= by_roles(last) << way;
            ways.of_middle |= by_roles(middle) << way;
            ways.of_first |= by_roles(first) << way;
            ways.last_to_middle |= by_arcs(roles->allowed[last][middle]) << way;
            ways.last_to_first |= by_arcs(roles->allowed[last][first]) << way;
            ways.middle_to_first |= by_arcs(roles->allowed[middle][first]) << way;
        }
    }
    return ways;
}
