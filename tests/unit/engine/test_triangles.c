/* Small graphs of every shape against the oracle. */
#include "tests/unit/engine/rig.h"

static int affordable_queries(void)
{
    return test_engine_is_slow() ? 2 * STRATEGIES : ALL_QUERIES;
}

START_TEST(oracle_knows_closed_forms)
{
    /* The second of each kind is too large for the oracle's matrix. */
    struct sample samples[] = {sample_clique(10),  sample_wheel(9, 4),   sample_wheel(2000, 4),
                               sample_ring(50, 4), sample_ring(2000, 4), sample_bipartite(5, 6)};
    const uint64_t triangles[] = {120, 9, 2000, 50 * 6, 2000 * 6, 0};
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {
        struct oracle oracle = oracle_of(&samples[i]);
        ck_assert_uint_eq(oracle.triangles, triangles[i]);
        oracle_free(&oracle);
        sample_free(&samples[i]);
    }
}
END_TEST

START_TEST(graphs_without_edges)
{
    struct rig rig;
    rig_open(&rig, _i);
    for (int directed = 0; directed < 2; directed++) {
        struct sample samples[] = {sample_new(0, "no vertices"), sample_new(1, "one vertex"),
                                   sample_new(70, "no edges"), sample_new(5, "only loops")};
        sample_add(&samples[3], 4, 4);
        sample_add(&samples[3], 0, 0);
        sample_add(&samples[3], 4, 4);
        for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {
            samples[i].directed = directed;
            check_sample(&rig, samples[i], ALL_QUERIES);
        }
    }
    rig_close(&rig);
}
END_TEST

START_TEST(list_without_blocks)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct error err = {0};
    struct graph *graph = rig.ops->build(rig.stream, &(struct edge_list){.vertices = 3}, &err);
    ck_assert_msg(graph, "%s", err.message);
    ck_assert_uint_eq(graph->vertices, 3);
    ck_assert_uint_eq(graph->edges, 0);
    rig.ops->graph_free(rig.engine, graph);
    rig_close(&rig);
}
END_TEST

START_TEST(graphs_without_triangles)
{
    struct rig rig;
    rig_open(&rig, _i);
    check_sample(&rig, sample_clique(2), affordable_queries());
    check_sample(&rig, sample_star(300, 0), affordable_queries());
    check_sample(&rig, sample_star(300, 300), affordable_queries());
    check_sample(&rig, sample_ring(100, 1), affordable_queries());
    check_sample(&rig, shuffled(sample_bipartite(9, 60), 1), affordable_queries());
    rig_close(&rig);
}
END_TEST

START_TEST(regular_shapes)
{
    struct rig rig;
    rig_open(&rig, _i);
    check_sample(&rig, sample_clique(3), ALL_QUERIES);
    check_sample(&rig, sample_clique(21), affordable_queries());
    check_sample(&rig, sample_wheel(200, 0), affordable_queries());
    check_sample(&rig, sample_wheel(200, 77), affordable_queries());
    check_sample(&rig, sample_wheel(200, 200), affordable_queries());
    check_sample(&rig, shuffled(sample_ring(90, 5), 2), affordable_queries());
    rig_close(&rig);
}
END_TEST

START_TEST(isolated_vertices_keep_their_rows)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct sample sample = sample_clique(6);
    sample.vertices = 700;
    check_sample(&rig, shuffled(sample, 3), affordable_queries());
    rig_close(&rig);
}
END_TEST

START_TEST(one_edge_repeated_many_times)
{
    struct rig rig;
    rig_open(&rig, _i);
    for (int directed = 0; directed < 2; directed++) {
        struct sample sample = sample_clique(4);
        for (int i = 0; i < 700; i++)
            sample_add(&sample, 2, 1);
        check_sample(&rig, untidy(sample, directed, 4), STRATEGIES);
    }
    rig_close(&rig);
}
END_TEST

START_TEST(every_query_on_untidy_input)
{
    struct rig rig;
    rig_open(&rig, _i);
    for (int directed = 0; directed < 2; directed++)
        check_sample(&rig, untidy(sample_skewed(150, 900, 5), directed, 5), ALL_QUERIES);
    rig_close(&rig);
}
END_TEST

START_TEST(random_graphs)
{
    struct rig rig;
    rig_open(&rig, _i);
    int rounds = test_engine_is_slow() ? 4 : 24;
    for (int round = 0; round < rounds; round++) {
        uint64_t seed = 100 * _i + round;
        uint32_t vertices = 10 + seed * 137 % 400;
        size_t draws = 200 + seed * 911 % 2500;
        check_sample(&rig, untidy(sample_uniform(vertices, draws, seed), round % 2, seed),
                     2 * STRATEGIES);
        check_sample(&rig, untidy(sample_skewed(vertices, draws, seed), round / 2 % 2, seed),
                     2 * STRATEGIES);
    }
    rig_close(&rig);
}
END_TEST

START_TEST(windows_of_rows)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct sample sample = untidy(sample_skewed(120, 500, 6), true, 6);
    struct oracle oracle = oracle_of(&sample);
    struct graph *graph = build_checked(&rig, &sample, &oracle);
    for (enum triangle_detail per = PER_VERTEX; per <= PER_EDGE; per++) {
        uint64_t rows = per == PER_VERTEX ? oracle.vertices : oracle.pairs;
        struct window windows[] = {{0, 0},         {0, 1},        {0, 10},   {7, 33},
                                   {rows / 2, 40}, {rows - 1, 1}, {1, rows}, {rows, 0}};
        for (int i = 0; i < (int)(sizeof windows / sizeof *windows); i++) {
            struct triangle_query query = nth_query(i);
            query.per = per;
            check_query(&rig, graph, &oracle, query, windows[i]);
        }
    }
    rig.ops->graph_free(rig.engine, graph);
    oracle_free(&oracle);
    sample_free(&sample);
    rig_close(&rig);
}
END_TEST

/* Each vertex is joined to some of the first 300, so the later panels end before the diagonal. */
static struct sample sample_round_hubs(void)
{
    struct sample sample = sample_new(800, "round 300 hubs");
    uint64_t state = 7;
    for (uint32_t i = 0; i < 28 * sample.vertices; i++)
        sample_add(&sample, i % sample.vertices, random_below(&state, 300));
    return sample;
}

/* Matrices of bits with several panels or blocks, the last of them partly filled. */
START_TEST(tables_of_a_dense_core)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct sample samples[] = {sample_round_hubs(), sample_uniform(600, 9000, 7)};
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {
        struct oracle oracle = oracle_of(&samples[i]);
        struct graph *graph = build_checked(&rig, &samples[i], &oracle);
        struct triangle_query query = {STRATEGY_BITMAP, ORIENT_DEGREE, .per = PER_VERTEX};
        for (; query.per <= PER_EDGE; query.per++)
            check_query(&rig, graph, &oracle, query, WHOLE_TABLE);
        rig.ops->graph_free(rig.engine, graph);
        oracle_free(&oracle);
        sample_free(&samples[i]);
    }
    rig_close(&rig);
}
END_TEST

/* The first rows are chosen without a full sort, here from among many that tie with them. */
START_TEST(top_rows_among_ties)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct sample sample = shuffled(sample_wheel(300, 9), 9);
    struct oracle oracle = oracle_of(&sample);
    struct graph *graph = build_checked(&rig, &sample, &oracle);
    for (enum triangle_detail per = PER_VERTEX; per <= PER_EDGE; per++)
        check_query(&rig, graph, &oracle, (struct triangle_query){.per = per},
                    (struct window){2, 5});
    rig.ops->graph_free(rig.engine, graph);
    oracle_free(&oracle);
    sample_free(&sample);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, oracle_knows_closed_forms);
    add_for_each_variant(tests, graphs_without_edges);
    add_for_each_variant(tests, list_without_blocks);
    add_for_each_variant(tests, graphs_without_triangles);
    add_for_each_variant(tests, regular_shapes);
    add_for_each_variant(tests, isolated_vertices_keep_their_rows);
    add_for_each_variant(tests, one_edge_repeated_many_times);
    add_for_each_variant(tests, every_query_on_untidy_input);
    add_for_each_variant(tests, random_graphs);
    add_for_each_variant(tests, windows_of_rows);
    add_for_each_variant(tests, tables_of_a_dense_core);
    add_for_each_variant(tests, top_rows_among_ties);
}
