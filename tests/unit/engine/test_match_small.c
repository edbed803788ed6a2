/* Every small connected pattern, and the corners of the definition, against brute force. */
#include "tests/unit/engine/subject.h"

#include <stdlib.h>

static void check_brute(const struct subject *subject, struct pattern pattern)
{
    check_every_way(subject, &pattern, expected_subgraphs(subject, &pattern));
}

/* Every small shape is an induced subgraph of this graph, so no answer is a mere 0. */
static struct sample varied_graph(void)
{
    return sample_skewed(16, 100, 1);
}

START_TEST(every_connected_pattern_of_up_to_five_vertices)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct pattern shapes[SMALL_SHAPES];
    small_shapes(shapes);
    struct subject subject = subject_open(&rig, varied_graph());
    for (int i = 0; i < 2 * SMALL_SHAPES; i++) {
        if (!takes_turn(_i, i))
            continue;
        struct pattern pattern = i % 2 ? shape_induced(shapes[i / 2]) : shapes[i / 2];
        uint64_t subgraphs = expected_subgraphs(&subject, &pattern);
        ck_assert_msg(subgraphs > 0, "%s does not occur", shape_text(&pattern).text);
        check_every_way(&subject, &pattern, subgraphs);
    }
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

START_TEST(plain_edges_ignore_direction)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct pattern shapes[SMALL_SHAPES];
    small_shapes(shapes);
    struct subject subject = subject_open(&rig, untidy(sample_uniform(13, 60, 2), true, 2));
    for (int i = 0; i < SMALL_SHAPES; i++) {
        if (!takes_turn(_i, i))
            continue;
        struct pattern pattern = i % 2 ? shape_induced(shapes[i]) : shapes[i];
        struct count expected = count_of(expected_subgraphs(&subject, &pattern));
        check_count(&subject, &pattern, BY_ANY_MEANS, ample_bytes(), expected);
        check_count(&subject, &pattern, BY_SEARCH, ample_bytes(), expected);
    }
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

START_TEST(graphs_with_little_or_nothing_in_them)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct sample samples[] = {sample_new(0, "no vertices"), sample_new(5, "no edges"),
                               sample_clique(2), sample_clique(3)};
    const struct pattern patterns[] = {shape_empty(1), shape_empty(3), shape_path(2),
                                       shape_cycle(4)};
    for (int i = 0; i < 4; i++) {
        struct subject subject = subject_open(&rig, samples[i]);
        for (int j = 0; j < 4; j++)
            if (takes_turn(_i, i + j))
                check_brute(&subject, patterns[j]);
        subject_close(&subject);
    }
    rig_close(&rig);
}
END_TEST

START_TEST(pins_that_clash_or_leave_nothing_to_find)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct subject subject = subject_open(&rig, sample_wheel(6, 0));
    struct pattern from_rim = shape_pinned(shape_path(3), 0, 1);
    struct pattern along_rim = shape_pinned(from_rim, 1, 2);
    const struct pattern patterns[] = {
        shape_pinned(shape_empty(1), 0, 3), shape_pinned(from_rim, 2, 1),
        shape_pinned(from_rim, 1, 4),       shape_pinned(along_rim, 2, 3),
        shape_pinned(along_rim, 2, 4),      shape_induced(shape_pinned(along_rim, 2, 0)),
    };
    for (int i = 0; i < (int)(sizeof patterns / sizeof *patterns); i++)
        if (takes_turn(_i, i))
            check_brute(&subject, patterns[i]);
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

/* The lists are longer than a warp or a vector, and the partial matches fill many chunks. */
START_TEST(long_lists)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct subject subject = subject_open(&rig, sample_skewed(150, 900, 7));
    const struct pattern patterns[] = {shape_clique(3), shape_cycle(4),
                                       shape_induced(shape_book(4))};
    for (int i = 0; i < 3; i++)
        if (takes_turn(_i, i))
            check_brute(&subject, patterns[i]);
    subject_close(&subject);

    subject = subject_open(&rig, sample_book(300, 17));
    check_brute(&subject, shape_pinned(shape_clique(3), 1, 17));
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

static void check_edges(struct rig *rig, struct sample sample)
{
    struct subject subject = subject_open(rig, sample);
    const struct graph *graph = subject.graph;
    struct edge *edges = graph->edges ? calloc(graph->edges, sizeof *edges) : NULL;
    struct error err = {0};
    uint64_t used = rig_used(rig), next = 0;
    ck_assert_msg(graph_edges(rig->stream, graph, edges, &err), "%s", err.message);
    ck_assert_uint_eq(rig_used(rig), used);
    for (uint32_t u = 0; u < graph->vertices; u++)
        for (uint32_t v = graph->directed ? 0 : u; v < graph->vertices; v++) {
            if (!dense_arc(&subject.dense, u, v))
                continue;
            if (!edges || next == graph->edges || edges[next].source != u ||
                edges[next].target != v)
                ck_abort_msg("%s: %u-%u is not in its place", subject.name, u, v);
            next++;
        }
    ck_assert_uint_eq(next, graph->edges);
    free(edges);
    subject_close(&subject);
}

START_TEST(a_graph_gives_back_its_edges)
{
    struct rig rig;
    rig_open(&rig, _i);
    check_edges(&rig, sample_new(0, "no vertices"));
    check_edges(&rig, sample_new(9, "no edges"));
    check_edges(&rig, sample_star(70, 33));
    check_edges(&rig, untidy(sample_skewed(300, 1500, 1), false, 1));
    check_edges(&rig, untidy(sample_skewed(300, 1500, 2), true, 2));
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, every_connected_pattern_of_up_to_five_vertices);
    add_for_each_variant(tests, plain_edges_ignore_direction);
    add_for_each_variant(tests, graphs_with_little_or_nothing_in_them);
    add_for_each_variant(tests, pins_that_clash_or_leave_nothing_to_find);
    add_for_each_variant(tests, long_lists);
    add_for_each_variant(tests, a_graph_gives_back_its_edges);
}
