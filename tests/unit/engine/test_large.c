/* Graphs that pass the limits of 16-bit vertex numbers, 32-bit counts and on-chip memory. */
#include "tests/unit/engine/rig.h"

/* The oracle is the slow part, so one serves every variant. A card runs every forced query; a
 * sanitized CPU runs the automatic total and a few from `first_query` on. */
static void check_large(struct sample sample, int first_query)
{
    struct oracle oracle = oracle_of(&sample);
    for (int variant = 0; variant < test_engine_variants(); variant++) {
        struct rig rig;
        rig_open(&rig, variant);
        rig.turn += first_query;
        struct graph *graph = build_checked(&rig, &sample, &oracle);
        check_query(&rig, graph, &oracle, (struct triangle_query){0}, WHOLE_TABLE);
        check_queries(&rig, graph, &oracle, rig_is_card(&rig) ? FORCED_QUERIES : STRATEGIES);
        rig.ops->graph_free(rig.engine, graph);
        rig_close(&rig);
    }
    oracle_free(&oracle);
    sample_free(&sample);
}

START_TEST(total_beyond_32_bits)
{
    enum { SIZE = 3000, TOP = 5 };
    struct rig rig;
    rig_open(&rig, _i);
    struct sample sample = sample_clique(SIZE);
    struct vertex_row vertex_rows[TOP];
    struct edge_row edge_rows[TOP];
    for (uint32_t i = 0; i < TOP; i++) {
        vertex_rows[i] = (struct vertex_row){i, SIZE - 1, (SIZE - 1) * (SIZE - 2) / 2};
        edge_rows[i] = (struct edge_row){{0, i + 1}, SIZE - 2};
    }
    struct oracle oracle = {
        .name = "clique of 3000",
        .vertices = SIZE,
        .edges = sample.count,
        .pairs = sample.count,
        .triangles = (uint64_t)SIZE * (SIZE - 1) * (SIZE - 2) / 6,
        .vertex_rows = vertex_rows,
        .edge_rows = edge_rows,
    };
    ck_assert_uint_gt(oracle.triangles, UINT32_MAX);

    struct graph *graph = build_checked(&rig, &sample, &oracle);
    check_query(&rig, graph, &oracle, (struct triangle_query){0}, WHOLE_TABLE);
    for (int i = 0; rig_is_card(&rig) && i < FORCED_QUERIES; i++)
        check_query(&rig, graph, &oracle, nth_query(i), (struct window){0, TOP});
    rig.ops->graph_free(rig.engine, graph);
    sample_free(&sample);
    rig_close(&rig);
}
END_TEST

START_TEST(huge_hubs)
{
    enum { DEGREE = 300000 };
    check_large(sample_wheel(DEGREE, 0), 0);
    check_large(sample_wheel(DEGREE, DEGREE), 3);
    /* One edge lies in more than 2^16 triangles. */
    check_large(sample_book(70000, 69998), 6);
}
END_TEST

START_TEST(many_vertices_of_high_degree)
{
    check_large(shuffled(sample_ring(67000, 25), 1), 0);
}
END_TEST

START_TEST(flat_graph_of_a_million_edges)
{
    check_large(shuffled(sample_ring(550000, 2), 2), 9);
}
END_TEST

START_TEST(skewed_directed_graph)
{
    struct generator kron = {GENERATOR_KRON, 17, 2};
    check_large(untidy(sample_generated(&kron), true, 3), 12);
}
END_TEST

void add_tests(TCase *tests)
{
    if (test_engine_is_slow())
        return;
    add_for_each_variant(tests, total_beyond_32_bits);
    tcase_add_test(tests, huge_hubs);
    tcase_add_test(tests, many_vertices_of_high_degree);
    tcase_add_test(tests, flat_graph_of_a_million_edges);
    tcase_add_test(tests, skewed_directed_graph);
}
