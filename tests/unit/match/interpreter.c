#include "tests/unit/match/interpreter.h"

#include "query/mask.h"
#include "query/tail.h"
#include "tests/unit/suite.h"

/* ck_assert() reports even its successes, which is too slow for an inner loop. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("%s", #condition);                                                        \
    } while (0)

struct walk {
    const struct match_search *search;
    const struct world *world;
    const uint64_t *roles;
    row_reader *read_row;
    void *context;
    int chosen[MAX_PATTERN_VERTICES];
    uint64_t pruned[MAX_PATTERN_VERTICES]; /* Each level's candidates that have its min_degree. */
};

static bool satisfies(const struct walk *walk, const struct match_step *step, int levels,
                      int vertex)
{
    const struct world *world = walk->world;
    uint64_t joined = 0, arc_from = 0, arc_to = 0, below = 0, equal = 0;
    for (int level = 0; level < levels; level++) {
        int earlier = walk->chosen[level];
        joined |= (uint64_t)mask_has(world->joined[earlier], vertex) << level;
        arc_from |= (uint64_t)mask_has(world->arcs[earlier], vertex) << level;
        arc_to |= (uint64_t)mask_has(world->arcs[vertex], earlier) << level;
        below |= (uint64_t)(vertex < earlier) << level;
        equal |= (uint64_t)(vertex == earlier) << level;
    }
    bool satisfied = mask_within(step->joined, joined) && !(step->apart & joined) &&
                     mask_within(step->arc_from, arc_from) && !(step->no_arc_from & arc_from) &&
                     mask_within(step->arc_to, arc_to) && !(step->no_arc_to & arc_to) &&
                     mask_within(step->below, below) && !(step->above & below) &&
                     !(step->distinct & equal) &&
                     (step->label == NO_LABEL || step->label == world->labels[vertex]) &&
                     (!step->roles || mask_within(step->roles, walk->roles[vertex])) &&
                     (step->pin == NO_PIN || step->pin == (uint32_t)vertex);
    REQUIRE(!satisfied || !equal);
    return satisfied;
}

static uint64_t candidates(const struct walk *walk, const struct match_step *step, int levels)
{
    uint64_t found = 0;
    for (int vertex = 0; vertex < walk->world->vertices; vertex++)
        if (satisfies(walk, step, levels, vertex))
            found |= mask_of(vertex);
    return found;
}

static uint64_t finish(const struct walk *walk)
{
    const struct match_search *search = walk->search;
    const struct match_tail *tail = &search->tail;
    if (!tail->set_count && !walk->read_row)
        return 1;
    if (!tail->set_count) {
        int map[MAX_PATTERN_VERTICES];
        for (int level = 0; level < search->levels; level++)
            map[search->vertex_at[level]] = walk->chosen[level];
        walk->read_row(walk->context, map);
        return 1;
    }
    uint64_t sets[3] = {0};
    for (int i = 0; i < tail->set_count; i++) {
        sets[i] = candidates(walk, &tail->sets[i], search->visited);
        REQUIRE(tail->sets[i].reuse < 0 || mask_within(sets[i], walk->pruned[tail->sets[i].reuse]));
    }
    REQUIRE(sets[2] == (sets[0] & sets[1]));
    return (uint64_t)tail_ways(tail->chosen, mask_size(sets[0]), mask_size(sets[1]),
                               mask_size(sets[2]));
}

/* Takes a group's sets as they are after all the levels, which its depth promises is the same. */
static uint64_t fill_groups(const struct walk *walk)
{
    const struct match_search *search = walk->search;
    uint64_t ways = 1, taken = 0;
    for (const struct match_group *group = search->groups;
         group < search->groups + search->group_count; group++) {
        uint32_t sizes[GROUP_SIZES] = {0};
        uint64_t sets[MAX_GROUP_SETS], members = 0;
        for (int set = 0; set < group->sets; set++) {
            const struct match_step *step = &search->steps[group->first + set];
            uint64_t named = step->joined | step->below | (group->only_checks ? 0 : step->distinct);
            REQUIRE(mask_within(named, mask_below(group->depth)));
            members |= sets[set] = candidates(walk, step, search->visited);
        }
        for (uint64_t rest = members; rest;) {
            uint32_t holders = 0;
            for (int set = 0, vertex = mask_take(&rest); set < group->sets; set++)
                holders |= (uint32_t)mask_has(sets[set], vertex) << set;
            group_sizes_add(sizes, 0, holders, 1);
        }
        REQUIRE(group == search->groups || group[-1].depth <= group->depth);
        REQUIRE(group->only_checks || !(members & taken));
        taken |= group->only_checks ? 0 : members;
        ways *= (uint64_t)group_ways(group, sizes);
    }
    return ways;
}

static uint64_t visit(struct walk *walk, int level)
{
    if (level == walk->search->visited)
        return fill_groups(walk) * finish(walk);
    const struct match_step *step = &walk->search->steps[level];
    uint64_t all = candidates(walk, step, level), subgraphs = 0;
    walk->pruned[level] = 0;
    for (uint64_t rest = all; rest;) {
        int vertex = mask_take(&rest);
        if (mask_size(walk->world->joined[vertex]) >= (int)step->min_degree)
            walk->pruned[level] |= mask_of(vertex);
    }
    bool has_enough = (uint32_t)mask_size(walk->pruned[level]) >= step->min_candidates;
    while (all) {
        int vertex = walk->chosen[level] = mask_take(&all);
        uint64_t found = visit(walk, level + 1);
        REQUIRE(!found || (has_enough && mask_has(walk->pruned[level], vertex)));
        REQUIRE(!found || step->reuse < 0 || mask_has(walk->pruned[step->reuse], vertex));
        subgraphs += found;
    }
    return subgraphs;
}

uint64_t interpret(const struct match_search *search, const struct world *world,
                   row_reader *read_row, void *context)
{
    struct walk walk = {.search = search, .world = world, .read_row = read_row, .context = context};
    return visit(&walk, 0);
}

uint64_t interpret_with_roles(const struct match_search *search, const struct world *world,
                              const uint64_t *roles)
{
    return visit(&(struct walk){search, world, roles}, 0);
}
