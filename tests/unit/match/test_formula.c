/* Every formula, fed by a summation taken the slow way, against brute force. */
#include "query/mask.h"
#include "tests/unit/match/world.h"
#include "tests/unit/suite.h"

#include <string.h>

static int degree(const struct world *world, int vertex)
{
    return mask_size(world->joined[vertex]);
}

static int triangles_on(const struct world *world, int one, int other)
{
    return mask_size(world->joined[one] & world->joined[other]);
}

/* The paths of so many edges that pass through none of `avoided`, which holds both ends. */
static uint64_t count_paths(const struct world *world, int from, int to, int edges,
                            uint64_t avoided)
{
    if (edges == 1)
        return mask_has(world->joined[from], to);
    uint64_t paths = 0;
    for (uint64_t rest = world->joined[from] & ~avoided; rest;) {
        int next = mask_take(&rest);
        paths += count_paths(world, next, to, edges - 1, avoided | mask_of(next));
    }
    return paths;
}

static uint64_t count_cliques(const struct world *world, uint64_t among, uint32_t size)
{
    uint64_t cliques = size == 0;
    while (size && among) {
        int vertex = mask_take(&among);
        cliques += count_cliques(world, among & world->joined[vertex], size - 1);
    }
    return cliques;
}

static void add_edge_terms(const struct world *world, int u, int v, uint32_t size,
                           struct count *sums)
{
    uint64_t d = degree(world, u), e = degree(world, v), t = triangles_on(world, u, v);
    uint64_t ends = mask_of(u) | mask_of(v), squares = count_paths(world, u, v, 3, ends);
    for (int sum = 0; sum < FIRST_VERTEX_SUM; sum++)
        count_add_wide(&sums[sum], summation_edge_term(sum, d, e, t));
    count_add_choices(&sums[SUM_BOOKS], 1, t, size);
    count_add_wide(&sums[SUM_SQUARES], squares);
    count_add_wide(&sums[SUM_SQUARE_ROOFS], squares * t);
    count_add_wide(&sums[SUM_SQUARE_TAILS], squares * (d + e - 4));
    count_add_wide(&sums[SUM_PENTAGONS], count_paths(world, u, v, 4, ends));
}

/* The sums that were not asked for come out as rubbish. */
static void take_summation(const struct world *world, struct summation_query query,
                           struct count *sums)
{
    memset(sums, 0, FORMULA_SUMS * sizeof *sums);
    for (int vertex = 0; vertex < world->vertices; vertex++) {
        uint64_t onward = 0, corners = 0;
        for (uint64_t rest = world->joined[vertex]; rest;) {
            int neighbour = mask_take(&rest);
            onward += degree(world, neighbour) - 1;
            corners += triangles_on(world, vertex, neighbour);
            if (neighbour < vertex)
                add_edge_terms(world, vertex, neighbour, query.size, sums);
        }
        for (int sum = FIRST_VERTEX_SUM; sum < FIRST_KERNEL_SUM; sum++)
            count_add_wide(&sums[sum],
                           summation_vertex_term(sum, degree(world, vertex), corners / 2, onward));
        count_add_choices(&sums[SUM_STARS], 1, degree(world, vertex), query.size);
    }
    count_divide(&sums[SUM_SQUARES], 4);
    count_divide(&sums[SUM_PENTAGONS], 5);
    sums[SUM_CLIQUES] = count_of(count_cliques(world, mask_below(world->vertices), query.size));
    for (int sum = 0; sum < FORMULA_SUMS; sum++)
        if (!mask_has(query.sums, sum))
            sums[sum] = count_of(1000003);
}

static struct match_plan plan_count(const struct pattern *pattern)
{
    return must_plan(&(struct plan_request){.pattern = pattern, .vertices = 100, .edges = 900});
}

/* Returns the embeddings. */
static uint64_t check_formula(const struct match_plan *plan, const struct pattern *pattern,
                              const struct world *world)
{
    struct count sums[FORMULA_SUMS], subgraphs;
    ck_assert(!mask_has(plan->summation.sums, SUM_CLIQUES) || plan->summation.size >= 4);
    take_summation(world, plan->summation, sums);
    ck_assert_msg(formula_evaluate(plan->formula, sums, &subgraphs), "%s",
                  formula_name(plan->formula));
    struct count embeddings = plan_embeddings(plan, &subgraphs);
    uint64_t expected = world_embeddings(world, pattern);
    ck_assert_msg(must_fit(&embeddings) == expected, "%s", formula_name(plan->formula));
    return expected;
}

static const struct {
    const char *pattern, *plain, *induced;
} expected[] = {
    {"a", "vertex", "vertex"},
    {"edge", "edge", "edge"},
    {"wedge", "star", "induced wedge"},
    {"triangle", "triangle", "triangle"},
    {"star4", "star", "induced claw"},
    {"path4", "path4", "induced path4"},
    {"paw", "paw", "induced paw"},
    {"square", "cycle4", "induced cycle4"},
    {"diamond", "diamond", "induced diamond"},
    {"clique4", "clique", "clique"},
    {"clique5", "clique", "clique"},
    {"clique6", "clique", "clique"},
    {"star5", "star", NULL},
    {"star6", "star", NULL},
    {"book5", "book", NULL},
    {"book6", "book", NULL},
    {"path5", "path5", NULL},
    {"fork", "fork", NULL},
    {"cricket", "cricket", NULL},
    {"bull", "bull", NULL},
    {"tadpole", "tadpole", NULL},
    {"bowtie", "bowtie", NULL},
    {"dart", "dart", NULL},
    {"banner", "banner", NULL},
    {"house", "house", NULL},
    {"cycle5", "cycle5", NULL},
    {"kite", NULL, NULL},
    {"gem", NULL, NULL},
    {"cycle6", NULL, NULL},
    {"a, b", NULL, NULL},
    {"a-b-c-a, d-e", NULL, NULL},
    {"a-x-b, a-y-b, a-z-b", NULL, NULL},
    {"a:0-b", NULL, NULL},
    {"a<->b", NULL, NULL},
};

START_TEST(each_shape_has_its_formula_and_it_is_right)
{
    uint64_t random = _i + 1;
    struct pattern pattern = pattern_of_text(expected[_i].pattern);
    for (int induced = 0; induced < 2; induced++) {
        const char *name = induced ? expected[_i].induced : expected[_i].plain;
        uint64_t embeddings = 0;
        pattern.induced = induced;
        for (int percent = 0; percent <= 100; percent += 20) {
            pattern = pattern_shuffled(&random, &pattern);
            struct match_plan plan = plan_count(&pattern);
            ck_assert_pstr_eq(plan.formula ? formula_name(plan.formula) : NULL, name);
            if (!plan.formula)
                continue;
            ck_assert_str_ne(formula_method(plan.formula), "");
            struct world world = world_random(&random, 10, percent, percent == 60, 0);
            embeddings += check_formula(&plan, &pattern, &world);
        }
        ck_assert(!name || embeddings > 0);
    }
}
END_TEST

START_TEST(no_small_pattern_is_taken_for_another)
{
    uint64_t random = _i;
    for (uint64_t pairs = 0; pairs < mask_of(_i * (_i - 1) / 2); pairs++) {
        struct pattern pattern = pattern_of_pairs(_i, pairs);
        for (int induced = 0; induced < 2; induced++) {
            pattern.induced = induced;
            struct match_plan plan = plan_count(&pattern);
            struct world world = world_random(&random, 8, 65, false, 0);
            if (plan.formula)
                check_formula(&plan, &pattern, &world);
        }
    }
}
END_TEST

START_TEST(the_summation_asks_for_no_more_than_it_needs)
{
    static const struct {
        const char *pattern;
        int sum;
        uint32_t size;
    } queries[] = {{"a", SUM_STARS, 0},          {"star64", SUM_STARS, 63},
                   {"book64", SUM_BOOKS, 62},    {"clique64", SUM_CLIQUES, 64},
                   {"book4", SUM_DIAMONDS, 0},   {"clique3", SUM_EDGE_TRIANGLES, 0},
                   {"cycle5", SUM_PENTAGONS, 0}, {"cycle4", SUM_SQUARES, 0}};
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) {
        struct pattern pattern = pattern_of_text(queries[i].pattern);
        struct summation_query summation = plan_count(&pattern).summation;
        ck_assert_uint_eq(summation.sums, mask_of(queries[i].sum));
        ck_assert_uint_eq(summation.size, queries[i].size);
    }
}
END_TEST

START_TEST(a_pin_needs_a_search)
{
    struct pattern pattern = pattern_of_text("triangle");
    pattern.pins[2] = 0;
    ck_assert_ptr_null(plan_count(&pattern).formula);
}
END_TEST

START_TEST(impossible_sums_are_refused)
{
    struct pattern triangle = pattern_of_text("triangle"), house = pattern_of_text("house");
    struct count sums[FORMULA_SUMS] = {0}, subgraphs;
    sums[SUM_EDGE_TRIANGLES] = sums[SUM_DIAMONDS] = count_of(4);
    ck_assert(!formula_evaluate(plan_count(&triangle).formula, sums, &subgraphs));
    ck_assert(!formula_evaluate(plan_count(&house).formula, sums, &subgraphs));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_shape_has_its_formula_and_it_is_right, 0,
                        sizeof expected / sizeof *expected);
    tcase_add_loop_test(tests, no_small_pattern_is_taken_for_another, 1, 6);
    tcase_add_test(tests, the_summation_asks_for_no_more_than_it_needs);
    tcase_add_test(tests, a_pin_needs_a_search);
    tcase_add_test(tests, impossible_sums_are_refused);
}
