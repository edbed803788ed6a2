/* What serves triangle totals alone: the dense core, and the light lists in words. */
#include "tests/unit/gpu/stream_rig.h"

#include <stdio.h>

static const struct triangle_query TOTAL = {.orientation = ORIENT_DEGREE, .per = PER_GRAPH};

struct outcome {
    uint64_t index_bytes;
    enum triangle_strategy strategy;
};

static struct outcome check_total(const struct sample *sample, const struct oracle *oracle,
                                  const char *tuning)
{
    struct error err;
    struct rig rig;
    rig_open_tuned(&rig, 0, tuning);
    struct graph *graph = build_checked(&rig, sample, oracle);
    uint64_t before = rig_used(&rig);
    uint64_t estimate = triangles_bytes(rig.engine, graph, &TOTAL);
    struct triangle_run *run = triangles_prepare(rig.stream, graph, &TOTAL, &err);
    ck_assert_msg(run && try_units(rig.stream, run, 0, run->units, &err), "%s", err.message);
    ck_assert_msg(run->triangles == oracle->triangles, "%s with %s", sample->name, tuning);
    struct outcome outcome = {rig_used(&rig) - before, run->query.strategy};
    ck_assert_uint_le(outcome.index_bytes, estimate);
    triangles_free(rig.stream, run);
    rig.ops->graph_free(rig.engine, graph);
    rig_close(&rig);
    return outcome;
}

/* Four panels and a part of one, with light vertices within the last columns. The dearer the core's
 * steps, the more of its panels end before the diagonal. */
START_TEST(a_core_of_any_outline_leaves_the_rest_to_the_visits)
{
    struct sample sample = untidy(sample_skewed(1300, 36000, 3), _i, 3);
    struct oracle oracle = oracle_of(&sample);
    uint64_t last_bytes = 0;
    static const int steps[] = {0, 1500, 1 << 20};
    for (int i = 0; i < 3; i++) {
        char tuning[128];
        snprintf(tuning, sizeof tuning,
                 "heavy_degree=20,core_min_edges=0,square_edges=1,step_chunks=%d", steps[i]);
        uint64_t bytes = check_total(&sample, &oracle, tuning).index_bytes;
        ck_assert_uint_ne(bytes, last_bytes); /* Or the outline has not changed. */
        last_bytes = bytes;
    }
    oracle_free(&oracle);
    sample_free(&sample);
}
END_TEST

START_TEST(only_lists_of_near_numbers_are_packed_in_words)
{
    const char *tuning = "words_min_edges=0,cell_vertices=64,cell_min_edges=0";
    struct sample samples[] = {shuffled(sample_ring(1500, 7), 1),
                               sample_generated(&(struct generator){GENERATOR_RGG, 10, 16}),
                               sample_uniform(3000, 9000, 2)};
    struct oracle oracle = oracle_of(&samples[_i]);
    ck_assert_int_eq(check_total(&samples[_i], &oracle, tuning).strategy,
                     _i < 2 ? STRATEGY_BITMAP : STRATEGY_ONE_PHASE);
    oracle_free(&oracle);
    for (int i = 0; i < 3; i++)
        sample_free(&samples[i]);
}
END_TEST

/* Some edges lead to the hubs and are visits, and the rest are merged in words. */
START_TEST(words_and_visits_share_a_graph)
{
    struct sample sample = sample_ring(900, 9);
    for (uint32_t vertex = 0; vertex < 600; vertex++)
        sample_add(&sample, vertex, 100 * (vertex / 200));
    struct oracle oracle = oracle_of(&sample);
    uint64_t with_words = check_total(&sample, &oracle, "words_min_edges=0").index_bytes;
    ck_assert_uint_gt(with_words, check_total(&sample, &oracle, "").index_bytes);
    oracle_free(&oracle);
    sample_free(&sample);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_core_of_any_outline_leaves_the_rest_to_the_visits, 0, 2);
    tcase_add_loop_test(tests, only_lists_of_near_numbers_are_packed_in_words, 0, 3);
    tcase_add_test(tests, words_and_visits_share_a_graph);
}
