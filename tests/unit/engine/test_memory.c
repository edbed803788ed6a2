/* Estimates, budgets and the return of memory. */
#include "tests/unit/engine/ballast.h"

START_TEST(building_stays_within_its_bound)
{
    struct rig rig;
    struct ballast ballast;
    rig_open(&rig, _i);
    ballast_open(&rig, &ballast);
    struct sample samples[] = {
        sample_new(0, "no vertices"),
        sample_new(5000, "no edges"),
        sample_clique(60),
        sample_star(2000, 7),
        untidy(sample_skewed(300, 2000, 1), false, 1),
        untidy(sample_uniform(300, 2000, 2), true, 2),
    };
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {
        struct error err = {0};
        struct edge_block blocks[SAMPLE_BLOCKS];
        struct edge_list list = sample_list(&samples[i], blocks);
        struct engine_memory before = start_measuring(&rig, &ballast);
        uint64_t bound = rig.ops->build_bytes(rig.engine, &list);
        struct graph *graph = rig.ops->build(rig.stream, &list, &err);
        ck_assert_msg(graph, "%s", err.message);
        check_growth(&rig, samples[i].name, before, bound, graph->bytes);
        rig.ops->graph_free(rig.engine, graph);
        ck_assert_uint_eq(rig.ops->memory(rig.engine).blocks, before.blocks);
        sample_free(&samples[i]);
    }
    ballast_close(&rig, &ballast);
    rig_close(&rig);
}
END_TEST

START_TEST(generating_stays_within_its_bound)
{
    static const struct generator generators[] = {
        {GENERATOR_KRON, 2, 1}, {GENERATOR_KRON, 8, 8}, {GENERATOR_KRON, 3, 300},
        {GENERATOR_RGG, 2, 1},  {GENERATOR_RGG, 9, 8},  {GENERATOR_RGG, 6, 300},
        {GENERATOR_RGG, 11, 1},
    };
    struct rig rig;
    struct ballast ballast;
    rig_open(&rig, _i);
    ballast_open(&rig, &ballast);
    for (size_t i = 0; i < sizeof generators / sizeof *generators; i++) {
        struct error err = {0};
        struct engine_memory before = start_measuring(&rig, &ballast);
        uint64_t bound = rig.ops->generate_bytes(rig.engine, &generators[i]);
        struct graph *graph = rig.ops->generate(rig.stream, &generators[i], &err);
        ck_assert_msg(graph, "%s", err.message);
        check_growth(&rig, "generate", before, bound, graph->bytes);
        rig.ops->graph_free(rig.engine, graph);
    }
    ballast_close(&rig, &ballast);
    rig_close(&rig);
}
END_TEST

/* Counts on a graph without indexes, then with them. */
static void check_counting_bounds(struct rig *rig, struct ballast *ballast, struct sample sample,
                                  int first_query, int step)
{
    struct oracle oracle = oracle_of(&sample);
    struct graph *graph = build_checked(rig, &sample, &oracle);
    for (int i = first_query; i < ALL_QUERIES; i += step) {
        struct triangle_query query = nth_query(i);
        uint64_t bounds[2];
        for (int repeat = 0; repeat < 2; repeat++) {
            struct engine_memory before = start_measuring(rig, ballast);
            uint64_t indexes = indexes_bytes(&graph->indexes);
            bounds[repeat] = triangles_bytes(rig->engine, graph, &query);
            check_query(rig, graph, &oracle, query, WHOLE_TABLE);
            check_growth(rig, label_of(&oracle, query).text, before, bounds[repeat],
                         indexes_bytes(&graph->indexes) - indexes);
        }
        ck_assert_uint_lt(bounds[1], bounds[0]);
        drop_indexes(rig, graph);
    }
    rig->ops->graph_free(rig->engine, graph);
    oracle_free(&oracle);
    sample_free(&sample);
}

START_TEST(counting_stays_within_its_bound)
{
    struct rig rig;
    struct ballast ballast;
    rig_open(&rig, _i);
    int step = test_engine_is_slow() ? 5 : 1;
    struct sample samples[] = {untidy(sample_skewed(200, 1200, 3), false, 3),
                               untidy(sample_uniform(60, 1500, 4), true, 4),
                               sample_wheel(700, 700)};
    ballast_open(&rig, &ballast);
    for (int i = 0; i < (int)(sizeof samples / sizeof *samples); i++)
        check_counting_bounds(&rig, &ballast, samples[i], (i + _i) % step, step);
    ballast_close(&rig, &ballast);
    rig_close(&rig);
}
END_TEST

START_TEST(counts_again_after_losing_its_indexes)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct sample sample = sample_skewed(100, 700, 5);
    struct oracle oracle = oracle_of(&sample);
    struct graph *graph = build_checked(&rig, &sample, &oracle);
    for (int round = 0; round < 2; round++) {
        check_queries(&rig, graph, &oracle, 2 * STRATEGIES);
        ck_assert_uint_gt(indexes_bytes(&graph->indexes), 0);
        drop_indexes(&rig, graph);
        ck_assert_uint_eq(rig_used(&rig), rig.idle_bytes + graph->bytes);
        /* The first call finds the memory idle, and the second gives it back. */
        rig.ops->trim(rig.stream);
        rig.ops->trim(rig.stream);
    }
    rig.ops->graph_free(rig.engine, graph);
    oracle_free(&oracle);
    sample_free(&sample);
    rig_close(&rig);
}
END_TEST

static int refusal(const struct error *err)
{
    ck_assert_msg(err->kind == ERR_OUT_OF_MEMORY, "not a memory error: %s", err->message);
    return 1;
}

/* Returns how many calls were refused. Frees the graph, which is NULL if `err` refused it. */
static int count_or_refuse(struct rig *rig, struct graph *graph, const struct oracle *oracle,
                           struct error *err)
{
    int refused = graph ? 0 : refusal(err);
    if (graph) {
        check_facts(graph, oracle);
        for (int i = 0; i < STRATEGIES; i++) {
            struct triangle_query query = nth_query(rig->turn++ % FORCED_QUERIES);
            if (!try_query(rig->stream, graph, oracle, query, WHOLE_TABLE, err))
                refused += refusal(err);
            ck_assert_uint_eq(rig_used(rig),
                              rig->idle_bytes + graph->bytes + indexes_bytes(&graph->indexes));
        }
        rig->ops->graph_free(rig->engine, graph);
    }
    ck_assert_uint_eq(rig_used(rig), rig->idle_bytes);
    return refused;
}

START_TEST(small_budgets_refuse_cleanly)
{
    enum { SMALLEST_BUDGET = 2048, AMPLE_BUDGET = 1 << 30 };
    const struct generator generator = {_i % 2 ? GENERATOR_KRON : GENERATOR_RGG, 7, 6};
    struct sample sample = untidy(sample_skewed(100, 500, 6), true, 6);
    struct sample generated = sample_generated(&generator);
    struct oracle oracle = oracle_of(&sample), generated_oracle = oracle_of(&generated);
    int steps = 0, refused = 1;
    for (uint64_t budget = SMALLEST_BUDGET; refused; budget += budget / 4, steps++) {
        ck_assert_uint_lt(budget, AMPLE_BUDGET);
        struct rig rig;
        struct error err = {0};
        if (!rig_open_within(&rig, _i, budget))
            continue;
        rig.turn = steps;
        refused = count_or_refuse(&rig, try_build(rig.stream, &sample, &err), &oracle, &err);
        refused += count_or_refuse(&rig, rig.ops->generate(rig.stream, &generator, &err),
                                   &generated_oracle, &err);
        struct engine_memory memory = rig.ops->memory(rig.engine);
        ck_assert_uint_le(memory.peak, memory.budget);
        rig_close(&rig);
    }
    ck_assert_int_gt(steps, 1);
    oracle_free(&oracle);
    oracle_free(&generated_oracle);
    sample_free(&sample);
    sample_free(&generated);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, building_stays_within_its_bound);
    add_for_each_variant(tests, generating_stays_within_its_bound);
    add_for_each_variant(tests, counting_stays_within_its_bound);
    add_for_each_variant(tests, counts_again_after_losing_its_indexes);
    add_for_each_variant(tests, small_budgets_refuse_cleanly);
}
