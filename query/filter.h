/* Filtering candidates. The roles of a vertex of the graph are the pattern's vertices that it may
 * stand for, as a mask. It starts with those that its label, its degree and the pins allow. In each
 * round it then loses those whose neighbours its own cannot supply, which tends to arc consistency.
 * No round removes a role that the vertex has in a match, so they may end at any time. Host and
 * device code share this. */
#pragma once

#include "query/mask.h"
#include "query/pattern.h"
#include "runtime/arithmetic.h"

enum {
    /* A longer list would hold up its thread, and nearly always supplies all that is asked. */
    LONGEST_CHECKED_LIST = 4096,
    /* A tally samples a list, so as to look at about so many of its roles. */
    SAMPLED_ROLES = 1024,
};

struct role_rules {
    struct pattern pattern;
    uint64_t arcs_in[MAX_PATTERN_VERTICES];
    uint64_t same_label[MAX_PATTERN_VERTICES]; /* Having none counts as a label. */
    uint64_t listed;                           /* The vertices with a list of pins. */
};

static inline void role_rules_write(struct role_rules *rules, const struct pattern *pattern)
{
    rules->pattern = *pattern;
    rules->listed = 0;
    for (int role = 0; role < pattern->vertices; role++) {
        rules->arcs_in[role] = rules->same_label[role] = 0;
        rules->listed |= pattern->lists[role].count ? mask_of(role) : 0;
        for (int other = 0; other < pattern->vertices; other++) {
            if (mask_has(pattern->arcs[other], role))
                rules->arcs_in[role] |= mask_of(other);
            if (pattern->labels[other] == pattern->labels[role])
                rules->same_label[role] |= mask_of(other);
        }
    }
}

/* `vertex` is in the graph's own numbering. Lists of pins are left to the caller. */
PORTABLE_FUNCTION uint64_t first_roles(const struct role_rules *rules, uint32_t vertex,
                                       uint32_t label, uint32_t degree)
{
    const struct pattern *pattern = &rules->pattern;
    uint64_t roles = 0;
    for (int role = 0; role < pattern->vertices; role++)
        if ((pattern->labels[role] == NO_LABEL || pattern->labels[role] == label) &&
            (pattern->pins[role] == NO_PIN || pattern->pins[role] == vertex) &&
            (uint32_t)mask_size(pattern->joined[role]) <= degree)
            roles |= mask_of(role);
    return roles;
}

/* The roles that a vertex's neighbours have, and those at the other ends of its arcs. */
struct role_supply {
    uint64_t joined, out, in;
};

/* Of `roles`, those that the supply allows, if there are also enough neighbours of each label. */
PORTABLE_FUNCTION uint64_t roles_kept(const struct role_rules *rules, uint64_t roles,
                                      struct role_supply supply, const uint64_t *all_roles,
                                      const uint32_t *neighbours, uint32_t degree)
{
    const struct pattern *pattern = &rules->pattern;
    uint64_t wanted = 0;
    for (uint64_t rest = roles; rest;) {
        int role = mask_take(&rest);
        if (mask_within(pattern->joined[role], supply.joined) &&
            mask_within(pattern->arcs[role], supply.out) &&
            mask_within(rules->arcs_in[role], supply.in))
            wanted |= pattern->joined[role];
        else
            roles &= ~mask_of(role);
    }
    while (wanted) {
        uint64_t alike = wanted & rules->same_label[mask_first(wanted)];
        wanted &= ~alike;
        if (!mask_has_several(alike))
            continue;
        int found = 0;
        for (uint32_t i = 0; i < degree && found < mask_size(alike); i++)
            found += (all_roles[neighbours[i]] & alike) != 0;
        for (uint64_t rest = roles; rest;) {
            int role = mask_take(&rest);
            if (mask_size(pattern->joined[role] & alike) > found)
                roles &= ~mask_of(role);
        }
    }
    return roles;
}

/* `before` and `after` count the roles of all vertices. */
static inline bool is_worth_another_round(int rounds, uint64_t before, uint64_t after)
{
    const int most_rounds = 32, least_share = 128;
    return rounds < most_rounds && after && before - after > after / least_share;
}

/* Totals over the candidates for one role. A search meets a vertex about as often as it has
 * neighbours, so means are weighted by degree. They only guide the order, and may wrap round. */
struct role_tally {
    uint64_t candidates, degrees, squared_degrees;
    uint64_t some_have, some_lack; /* Roles. */
    /* For each of the role's neighbours: the candidates for that beside each of these, weighted. */
    uint64_t fanout[MAX_PATTERN_VERTICES];
};

PORTABLE_FUNCTION void role_tally_add(struct role_tally *tally, uint64_t joined, uint32_t vertex,
                                      const uint64_t *all_roles, const uint32_t *neighbours,
                                      uint32_t degree)
{
    tally->candidates++;
    tally->degrees += degree;
    tally->squared_degrees += (uint64_t)degree * degree;
    tally->some_have |= all_roles[vertex];
    tally->some_lack |= ~all_roles[vertex];
    uint32_t stride = (uint32_t)((uint64_t)degree * mask_size(joined) / SAMPLED_ROLES) + 1;
    for (uint32_t i = stride / 2; i < degree; i += stride)
        for (uint64_t roles = all_roles[neighbours[i]] & joined; roles;)
            tally->fanout[mask_take(&roles)] += (uint64_t)degree * stride;
}

/* What an engine's filter tells the planner. */
struct role_report {
    uint64_t first_roles; /* Of all vertices, before any round. */
    struct role_tally tallies[MAX_PATTERN_VERTICES];
};
