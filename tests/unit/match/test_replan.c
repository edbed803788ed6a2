/* Roles, second plans and the arithmetic of groups, against brute force. */
#include "query/replan.h"
#include "query/tail.h"
#include "tests/unit/match/interpreter.h"
#include "tests/unit/suite.h"

#include <string.h>

/* Fills the sets in turn. A class takes its items in rising order. */
static uint64_t brute_ways(const struct match_group *group, const uint64_t *sets, int set, int left,
                           uint64_t allowed, uint64_t taken)
{
    if (!left)
        return ++set == group->sets
                   ? 1
                   : brute_ways(group, sets, set, group->chosen[set], UINT64_MAX, taken);
    uint64_t ways = 0;
    for (uint64_t rest = sets[set] & allowed & ~taken; rest;) {
        int item = mask_take(&rest);
        ways += brute_ways(group, sets, set, left - 1, rest, taken | mask_of(item));
    }
    return ways;
}

START_TEST(a_group_is_filled_in_as_many_ways_as_brute_force_finds)
{
    static const struct match_group groups[] = {
        {0, 1, {3}},       {0, 2, {1, 1}},    {0, 2, {3, 2}},    {0, 3, {1, 1, 1}},
        {0, 3, {2, 1, 1}}, {0, 3, {1, 2, 1}}, {0, 3, {1, 1, 2}}, {0, 4, {1, 1, 1, 1}},
    };
    uint64_t random = 1;
    for (int round = 0; round < 800; round++) {
        const struct match_group *group = &groups[round % (sizeof groups / sizeof *groups)];
        uint64_t sets[MAX_GROUP_SETS] = {0};
        uint32_t sizes[GROUP_SIZES] = {0};
        for (int item = 0, items = (int)random_below(&random, 14); item < items; item++) {
            uint32_t holders = random_below(&random, 1 << group->sets);
            group_sizes_add(sizes, 0, holders, 1);
            for (int set = 0; set < group->sets; set++)
                sets[set] |= (uint64_t)(holders >> set & 1) << item;
        }
        ck_assert_uint_eq((uint64_t)group_ways(group, sizes),
                          brute_ways(group, sets, 0, group->chosen[0], UINT64_MAX, 0));
    }
}
END_TEST

START_TEST(four_of_the_largest_sets_do_not_wrap)
{
    const uint32_t items = INT32_MAX;
    uint32_t sizes[GROUP_SIZES] = {0};
    group_sizes_add(sizes, 0, GROUP_SIZES - 1, (int)items);
    ck_assert(group_ways(&(struct match_group){0, 4, {1, 1, 1, 1}}, sizes) ==
              (uint128_t)items * (items - 1) * (items - 2) * (items - 3));
}
END_TEST

static uint32_t list_neighbours(const struct world *world, int vertex, uint32_t *list)
{
    uint32_t degree = 0;
    for (uint64_t rest = world->joined[vertex]; rest;)
        list[degree++] = (uint32_t)mask_take(&rest);
    return degree;
}

static void filter(const struct world *world, const struct pattern *pattern, int rounds,
                   uint64_t *roles, struct role_report *report)
{
    struct role_rules rules;
    uint32_t list[MAX_WORLD_VERTICES];
    uint64_t before[MAX_WORLD_VERTICES];
    role_rules_write(&rules, pattern);
    for (int v = 0; v < world->vertices; v++)
        roles[v] = first_roles(&rules, v, world->labels[v], mask_size(world->joined[v]));
    while (rounds--) {
        memcpy(before, roles, sizeof before);
        for (int v = 0; v < world->vertices; v++) {
            struct role_supply supply = {0};
            uint32_t degree = list_neighbours(world, v, list);
            for (const uint32_t *w = list; w < list + degree; w++) {
                supply.joined |= before[*w];
                supply.out |= mask_has(world->arcs[v], (int)*w) ? before[*w] : 0;
                supply.in |= mask_has(world->arcs[*w], v) ? before[*w] : 0;
            }
            roles[v] = roles_kept(&rules, before[v], supply, before, list, degree);
        }
    }
    memset(report, 0, sizeof *report);
    for (int v = 0; v < world->vertices; v++)
        for (uint64_t rest = roles[v]; rest;) {
            int role = mask_take(&rest);
            role_tally_add(&report->tallies[role], pattern->joined[role], v, roles, list,
                           list_neighbours(world, v, list));
        }
}

static struct match_plan plan_twice(const struct world *world, const struct pattern *pattern,
                                    int rounds, uint64_t *roles)
{
    struct role_report report;
    filter(world, pattern, rounds, roles, &report);
    struct match_plan first = must_plan(&(struct plan_request){pattern, .search_only = true,
                                                               .vertices = world->vertices,
                                                               .directed = world->directed}),
                      second = first;
    struct replan_request request = {&first.search, &report, world->vertices, .must_replan = true};
    ck_assert(replan_search(&second.search, &request, &(struct control){0}));
    return second;
}

/* The first few vertices are joined to the rest, which are not joined to one another. */
static struct pattern pattern_with_cover(uint64_t *random, const struct world *world, int vertices)
{
    struct pattern pattern = pattern_without_edges(vertices);
    int cover = vertices < 7 ? 1 + (int)random_below(random, 3) : 3;
    for (int high = 0; high < vertices; high++) {
        pattern.labels[high] = random_below(random, 10) ? world->labels[high] : NO_LABEL;
        for (int low = 0; low < high && low < cover; low++)
            if (mask_has(world->joined[low], high) && random_below(random, 3))
                pattern_join(&pattern, low, high,
                             world->directed && mask_has(world->arcs[low], high));
    }
    return pattern_shuffled(random, &pattern);
}

START_TEST(second_plans_count_what_brute_force_does)
{
    uint64_t random = 1, roles[MAX_WORLD_VERTICES] = {0};
    int with_sets[MAX_GROUP_SETS + 1] = {0}, checks = 0, early = 0;
    for (int round = 0; round < 500; round++) {
        struct world world = world_random(&random, 8, 80, round % 7 < 4, WORLD_LABELS);
        for (int v = 0; v < world.vertices; v++)
            world.labels[v] = random_below(&random, 1 + round % WORLD_LABELS);
        struct pattern pattern = pattern_with_cover(&random, &world, 4 + round % 4);
        struct match_plan plan = plan_twice(&world, &pattern, round % 5, roles);
        struct count found = count_of(interpret_with_roles(&plan.search, &world, roles));
        found = plan_embeddings(&plan, &found);
        ck_assert_uint_eq(must_fit(&found), world_embeddings(&world, &pattern));
        for (int i = 0; i < plan.search.group_count; i++) {
            const struct match_group *group = &plan.search.groups[i];
            checks += group->only_checks;
            with_sets[group->sets] += !group->only_checks;
            early += !group->only_checks && group->depth < plan.search.visited;
        }
    }
    ck_assert(checks && early && with_sets[1] && with_sets[2] && with_sets[3] && with_sets[4]);
}
END_TEST

/* The graph has the path, and another whose last label differs. That takes rounds to reach its
 * start. */
START_TEST(rounds_reach_arc_consistency)
{
    struct pattern path = pattern_of_text("a:0-b:1-c:1-d:2");
    struct world world = {.vertices = 8, .labels = {0, 1, 1, 2, 0, 1, 1, 0}};
    for (int v = 0; v < 4; v++) {
        world.joined[v] = path.joined[v];
        world.joined[v + 4] = path.joined[v] << 4;
    }
    uint64_t roles[MAX_WORLD_VERTICES] = {0};
    struct role_report report;
    filter(&world, &path, 4, roles, &report);
    for (int v = 0; v < world.vertices; v++)
        ck_assert_uint_eq(roles[v], v < 4 ? mask_of(v) : 0);
}
END_TEST

START_TEST(a_pattern_of_the_largest_size_is_planned_again)
{
    uint64_t random = 1, roles[MAX_WORLD_VERTICES] = {0};
    struct world world =
        world_random(&random, MAX_PATTERN_VERTICES, _i ? 40 : 8, true, WORLD_LABELS);
    struct pattern pattern = pattern_without_edges(MAX_PATTERN_VERTICES);
    memcpy(pattern.joined, world.joined, sizeof world.joined);
    memcpy(pattern.arcs, world.arcs, sizeof world.arcs);
    memcpy(pattern.labels, world.labels, sizeof world.labels);
    struct match_plan plan = plan_twice(&world, &pattern, 8, roles);
    ck_assert_uint_eq(interpret_with_roles(&plan.search, &world, roles), 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_group_is_filled_in_as_many_ways_as_brute_force_finds);
    tcase_add_test(tests, four_of_the_largest_sets_do_not_wrap);
    tcase_add_test(tests, second_plans_count_what_brute_force_does);
    tcase_add_test(tests, rounds_reach_arc_consistency);
    tcase_add_loop_test(tests, a_pattern_of_the_largest_size_is_planned_again, 0, 2);
}
