#include "cpu/match/search/filter.h"

#include "cpu/runtime/team.h"

#include <string.h>

struct filtering {
    const struct search_view *view;
    const uint32_t *listed;
    struct role_rules rules;
    uint64_t *roles, *next_roles;
    uint64_t total; /* Of the roles just written. Shared between threads, as are the tallies. */
    struct role_tally *tallies;
};

static void give_roles(void *context, struct team_range vertices)
{
    struct filtering *filtering = context;
    const struct search_view *view = filtering->view;
    uint64_t total = 0;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        uint64_t given = first_roles(&filtering->rules, search_view_graph_vertex(view, vertex),
                                     view->labels ? view->labels[vertex] : NO_LABEL,
                                     adjacency_list(&view->adjacency[EITHER_WAY], vertex).length);
        for (uint64_t rest = given & filtering->rules.listed; rest;) {
            int role = mask_take(&rest);
            struct pin_list list = filtering->rules.pattern.lists[role];
            if (!span_contains((struct span){filtering->listed + list.first, list.count}, vertex))
                given &= ~mask_of(role);
        }
        filtering->roles[vertex] = given;
        total += mask_size(given);
    }
    __atomic_fetch_add(&filtering->total, total, __ATOMIC_RELAXED);
}

static uint64_t roles_among(const uint64_t *roles, struct span list)
{
    uint64_t offered = 0;
    for (uint32_t i = 0; i < list.length; i++)
        offered |= roles[list.ids[i]];
    return offered;
}

static uint64_t checked_roles(const struct filtering *filtering, uint32_t vertex)
{
    const struct adjacency *lists = filtering->view->adjacency;
    const uint64_t *roles = filtering->roles;
    struct span list = adjacency_list(&lists[EITHER_WAY], vertex);
    if (list.length > LONGEST_CHECKED_LIST)
        return roles[vertex];
    uint64_t offered[DIRECTIONS] = {roles_among(roles, list)};
    for (int direction = LEAVING; direction <= ARRIVING; direction++) {
        struct span arcs = adjacency_list(&lists[direction], vertex);
        offered[direction] =
            arcs.length == list.length ? offered[EITHER_WAY] : roles_among(roles, arcs);
    }
    struct role_supply supply = {offered[EITHER_WAY], offered[LEAVING], offered[ARRIVING]};
    return roles_kept(&filtering->rules, roles[vertex], supply, roles, list.ids, list.length);
}

static void check_roles(void *context, struct team_range vertices)
{
    struct filtering *filtering = context;
    uint64_t total = 0;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        uint64_t kept = filtering->roles[vertex] ? checked_roles(filtering, vertex) : 0;
        filtering->next_roles[vertex] = kept;
        total += mask_size(kept);
    }
    __atomic_fetch_add(&filtering->total, total, __ATOMIC_RELAXED);
}

static void add_to_total(struct role_tally *total, const struct role_tally *own, uint64_t joined)
{
    __atomic_fetch_add(&total->candidates, own->candidates, __ATOMIC_RELAXED);
    __atomic_fetch_add(&total->degrees, own->degrees, __ATOMIC_RELAXED);
    __atomic_fetch_add(&total->squared_degrees, own->squared_degrees, __ATOMIC_RELAXED);
    __atomic_fetch_or(&total->some_have, own->some_have, __ATOMIC_RELAXED);
    __atomic_fetch_or(&total->some_lack, own->some_lack, __ATOMIC_RELAXED);
    while (joined) {
        int other = mask_take(&joined);
        __atomic_fetch_add(&total->fanout[other], own->fanout[other], __ATOMIC_RELAXED);
    }
}

static void tally_roles(void *context, struct team_range vertices)
{
    const struct filtering *filtering = context;
    const struct pattern *pattern = &filtering->rules.pattern;
    for (int role = 0; role < pattern->vertices; role++) {
        struct role_tally own = {0};
        for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++)
            if (mask_has(filtering->roles[vertex], role)) {
                struct span list = adjacency_list(&filtering->view->adjacency[EITHER_WAY], vertex);
                role_tally_add(&own, pattern->joined[role], vertex, filtering->roles, list.ids,
                               list.length);
            }
        if (own.candidates)
            add_to_total(&filtering->tallies[role], &own, pattern->joined[role]);
    }
}

/* Returns the total. */
static uint64_t for_all_vertices(struct call *call, range_function *body,
                                 struct filtering *filtering)
{
    const struct adjacency *lists = &filtering->view->adjacency[EITHER_WAY];
    uint32_t steps = filtering->rules.pattern.vertices + lists->arcs / larger(lists->vertices, 1);
    filtering->total = 0;
    team_for_items(call, lists->vertices, steps, body, filtering);
    return filtering->total;
}

const uint64_t *filter_candidates(struct call *call, struct arrays *arrays,
                                  const struct search_view *view, const struct pattern *pattern,
                                  const uint32_t *listed, struct role_report *report)
{
    struct filtering filtering = {view, listed, .tallies = report->tallies};
    role_rules_write(&filtering.rules, pattern);
    filtering.roles = arrays_add(call, arrays, view->vertices, 2 * sizeof *filtering.roles);
    if (!filtering.roles)
        return NULL;
    filtering.next_roles = filtering.roles + view->vertices;
    memset(report, 0, sizeof *report);

    uint64_t before = UINT64_MAX, after = for_all_vertices(call, give_roles, &filtering);
    report->first_roles = after;
    for (int rounds = 0; is_worth_another_round(rounds, before, after) && !call->failed; rounds++) {
        before = after;
        after = for_all_vertices(call, check_roles, &filtering);
        uint64_t *checked = filtering.next_roles;
        filtering.next_roles = filtering.roles;
        filtering.roles = checked;
    }
    for_all_vertices(call, tally_roles, &filtering);
    return call->failed ? NULL : filtering.roles;
}
