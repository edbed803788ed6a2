/* The orders that the engines' speed depends on, for graphs of many sizes. */
#include "query/mask.h"
#include "tests/unit/match/world.h"
#include "tests/unit/suite.h"

static const struct {
    uint32_t vertices;
    uint64_t edges;
} graphs[] = {{0, 0},
              {34, 78},
              {200, 19900},
              {9460, 34998},
              {65536, 909000},
              {262144, 3800000},
              {1 << 20, 8400000},
              {1 << 20, 1 << 19},
              {4039, 88234},
              {MAX_VERTICES, UINT64_C(1) << 40}};

static struct match_search search_for(const struct pattern *pattern, int graph)
{
    const uint32_t sizes[] = {1 + graphs[graph].vertices / 2, 1 + graphs[graph].vertices / 1000};
    struct labels labels = {.count = 2, .sizes = sizes};
    return must_plan(&(struct plan_request){.pattern = pattern,
                                            .search_only = true,
                                            .vertices = graphs[graph].vertices,
                                            .edges = graphs[graph].edges,
                                            .labels = &labels})
        .search;
}

static struct match_search search_however_spelt(const char *text, int graph, uint64_t seed)
{
    struct pattern pattern = pattern_of_text(text);
    pattern = pattern_shuffled(&seed, &pattern);
    return search_for(&pattern, graph);
}

static void assert_step(const struct match_step *step, uint64_t joined, uint64_t below)
{
    ck_assert_uint_eq(step->joined, joined);
    ck_assert_uint_eq(step->below, below);
}

START_TEST(a_square_is_a_wedge_below_its_root_and_then_the_opposite_corner)
{
    for (uint64_t seed = 1; seed < 10; seed++) {
        struct match_search search = search_however_spelt("cycle4", _i, seed);
        ck_assert_int_eq(search.visited, 3);
        assert_step(&search.steps[1], 1, 1);
        assert_step(&search.steps[2], 1, 1 | 2);
        assert_step(&search.tail.sets[0], 2 | 4, 1);
        ck_assert_uint_eq(search.steps[2].distinct | search.tail.sets[0].distinct, 0);
    }
}
END_TEST

START_TEST(a_house_starts_under_the_roof_and_leaves_two_classes)
{
    for (uint64_t seed = 1; seed < 10; seed++) {
        struct match_search search = search_however_spelt("house", _i, seed);
        ck_assert_int_eq(search.visited, 3);
        assert_step(&search.steps[1], 1, 1);
        assert_step(&search.steps[2], 1, 0);
        ck_assert_int_eq(search.tail.set_count, 3);
        assert_step(&search.tail.sets[0], 2 | 4, 0);
        assert_step(&search.tail.sets[1], 1 | 2, 0);
    }
}
END_TEST

START_TEST(a_clique_reuses_the_level_before)
{
    struct match_search search = search_however_spelt("clique9", _i, 1);
    for (int level = 1; level < search.visited; level++) {
        assert_step(&search.steps[level], mask_below(level), mask_below(level));
        ck_assert_int_eq(search.steps[level].reuse, level < 3 ? -1 : level - 1);
    }
    ck_assert_int_eq(search.tail.sets[0].reuse, 7);
}
END_TEST

START_TEST(twins_are_left_to_the_tail)
{
    static const struct {
        const char *pattern;
        uint32_t chosen[2];
    } cases[] = {
        {"star64", {63, 0}},
        {"book20", {18, 0}},
        {"diamond", {2, 0}},
        {"path5", {1, 1}},
        {"a, b, c", {3, 0}},
        {"a-b, c-d", {1, 1}},
        {"x-y, x-a, x-b, x-c, x-d, y-e, y-f, y-g, y-h, y-i", {4, 5}},
        {"x-a-y, x-b-y, x-c-y, x-d-y, x-e-y, x-f-y, x-g-y, x-h-y", {7, 0}},
        {"x-y-z, x-a, x-b, x-c, y-d, z-e, z-f, z-g, z-h", {3, 4}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct match_tail tail = search_however_spelt(cases[i].pattern, _i, i + 1).tail;
        ck_assert_msg(tail.chosen[0] == cases[i].chosen[0] && tail.chosen[1] == cases[i].chosen[1],
                      "%s leaves %u and %u", cases[i].pattern, tail.chosen[0], tail.chosen[1]);
    }
}
END_TEST

START_TEST(twins_with_a_rare_label_are_not_all_visited)
{
    struct match_tail tail = search_however_spelt("x-y-z, x-a:1, x-b:1, x-c:1, x-d:1", _i, 1).tail;
    ck_assert_uint_ge(tail.chosen[1], 3);
}
END_TEST

START_TEST(a_search_starts_at_a_pin_or_else_a_rare_label)
{
    struct pattern pattern =
        pattern_of_text("a:0-b:0-c:0-d:0-e:0-f:0-g:1-h:0-i:0, a-c-e-g-i, b-d-f-h");
    ck_assert_int_eq(search_for(&pattern, 6).vertex_at[0], 6);
    pattern.pins[2] = 77;
    ck_assert_uint_eq(search_for(&pattern, 6).steps[0].pin, 77);
}
END_TEST

void add_tests(TCase *tests)
{
    int count = sizeof graphs / sizeof *graphs;
    tcase_add_loop_test(tests, a_square_is_a_wedge_below_its_root_and_then_the_opposite_corner, 0,
                        count);
    tcase_add_loop_test(tests, a_house_starts_under_the_roof_and_leaves_two_classes, 0, count);
    tcase_add_loop_test(tests, a_clique_reuses_the_level_before, 0, count);
    tcase_add_loop_test(tests, twins_are_left_to_the_tail, 0, count);
    tcase_add_loop_test(tests, twins_with_a_rare_label_are_not_all_visited, 0, count);
    tcase_add_test(tests, a_search_starts_at_a_pin_or_else_a_rare_label);
}
