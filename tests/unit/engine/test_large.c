/* Graphs that pass the limits of 16-bit vertex numbers, 32-bit counts and on-chip memory. */
#include "tests/unit/engine/rig.h"

/* A card runs every forced query. A sanitized CPU runs the automatic total and a few in rotation.
 */
static void check_large(struct rig *rig, struct sample sample)
{
    struct oracle oracle = oracle_of(&sample);
    struct graph *graph = build_checked(rig, &sample, &oracle);
    sample_free(&sample);
    check_query(rig, graph, &oracle, (struct triangle_query){0}, WHOLE_TABLE);
    check_queries(rig, graph, &oracle, rig_is_card(rig) ? FORCED_QUERIES : STRATEGIES);
    rig->ops->graph_free(rig->engine, graph);
    oracle_free(&oracle);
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
    struct rig rig;
    rig_open(&rig, _i);
    check_large(&rig, sample_wheel(DEGREE, 0));
    check_large(&rig, sample_wheel(DEGREE, DEGREE));
    /* One edge lies in more than 2^16 triangles. */
    check_large(&rig, sample_book(70000, 69998));
    rig_close(&rig);
}
END_TEST

START_TEST(many_vertices_of_high_degree)
{
    struct rig rig;
    rig_open(&rig, _i);
    check_large(&rig, shuffled(sample_ring(67000, 25), 1));
    rig_close(&rig);
}
END_TEST

START_TEST(flat_graph_of_a_million_edges)
{
    struct rig rig;
    rig_open(&rig, _i);
    check_large(&rig, shuffled(sample_ring(550000, 2), 2));
    rig_close(&rig);
}
END_TEST

START_TEST(skewed_directed_graph)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct generator kron = {GENERATOR_KRON, 17, 2};
    check_large(&rig, untidy(sample_generated(&kron), true, 3));
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    if (test_engine_is_slow())
        return;
    add_for_each_variant(tests, total_beyond_32_bits);
    add_for_each_variant(tests, huge_hubs);
    add_for_each_variant(tests, many_vertices_of_high_degree);
    add_for_each_variant(tests, flat_graph_of_a_million_edges);
    add_for_each_variant(tests, skewed_directed_graph);
}
