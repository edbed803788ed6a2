#include "query/role_lists.h"

/* A list that is this many times shorter pays for being built. */
enum { LEAST_SHRINKING = 2 };

static struct role_list_kind kind_for(const struct match_search *search,
                                      const struct match_step *step)
{
    struct role_list_kind kind = {step->roles, .only_out = step->arc_from == step->joined};
    kind.only_in = !kind.only_out && step->arc_to == step->joined;
    for (uint64_t levels = step->joined; levels;)
        kind.owners |= mask_of(search->vertex_at[mask_take(&levels)]);
    return kind;
}

static bool pays(const struct match_search *search, const struct role_report *report,
                 struct role_list_kind kind)
{
    for (uint64_t owners = kind.owners; owners;) {
        int owner = mask_take(&owners);
        const struct role_tally *tally = &report->tallies[owner];
        for (uint64_t roles = kind.roles & search->pattern.joined[owner]; roles;)
            if (tally->fanout[mask_take(&roles)] <= tally->squared_degrees / LEAST_SHRINKING)
                return true;
    }
    return kind.only_out || kind.only_in;
}

/* Each entry is an edge at a vertex that has every one of the roles. */
static uint64_t most_entries(const struct match_search *search, const struct role_report *report,
                             uint64_t roles)
{
    uint64_t entries = UINT64_MAX;
    for (roles &= mask_below(search->levels); roles;)
        entries = smaller(entries, report->tallies[mask_take(&roles)].degrees);
    return entries;
}

static bool ask_the_same(struct role_list_kind one, struct role_list_kind other)
{
    return one.roles == other.roles && one.only_out == other.only_out &&
           one.only_in == other.only_in;
}

void role_lists_choose(struct role_list_kinds *chosen, struct match_search *search,
                       const struct role_report *report, uint32_t vertices, uint64_t room,
                       bool always)
{
    chosen->count = 0;
    for (int set = search_set_count(search); set-- > 0;) {
        struct match_step *step = (struct match_step *)search_set(search, set);
        struct role_list_kind kind = kind_for(search, step);
        if (!step->joined || step->pin != NO_PIN || !(always || pays(search, report, kind)))
            continue;
        int place = 0;
        while (place < chosen->count && !ask_the_same(chosen->kinds[place], kind))
            place++;
        if (place == chosen->count) {
            uint64_t bytes = role_list_bytes(vertices, most_entries(search, report, kind.roles));
            if (bytes > room || place == MAX_PATTERN_VERTICES ||
                (place + UINT64_C(1)) * vertices > INT32_MAX)
                continue;
            room -= bytes;
            chosen->kinds[chosen->count++] = kind;
        }
        chosen->kinds[place].owners |= kind.owners;
        step->role_lists = place + 1;
    }
}
