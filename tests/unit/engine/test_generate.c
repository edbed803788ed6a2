/* The engines' generators against the definitions in graph/generator.h. */
#include "tests/unit/engine/rig.h"

static void check_generator(struct rig *rig, enum generator_kind kind, int scale, int density)
{
    struct generator generator = {kind, scale, density};
    struct sample sample = sample_generated(&generator);
    struct oracle oracle = oracle_of(&sample);
    struct error err = {0};
    struct graph *graph = rig->ops->generate(rig->stream, &generator, &err);
    ck_assert_msg(graph, "%s: %s", sample.name, err.message);
    check_facts(graph, &oracle);
    /* The table names every edge, so it compares the whole graph. */
    check_query(rig, graph, &oracle, (struct triangle_query){.per = PER_EDGE}, WHOLE_TABLE);
    rig->ops->graph_free(rig->engine, graph);
    oracle_free(&oracle);
    sample_free(&sample);
}

static void check_kind(int variant, enum generator_kind kind)
{
    /* The dense ones give an rgg a grid of one, two and three cells a side. */
    static const int shapes[][2] = {{2, 1},  {2, 16}, {2, 1024}, {3, 2}, {4, 100}, {5, 40},
                                    {6, 40}, {6, 20}, {7, 1},    {8, 8}, {9, 3}};
    struct rig rig;
    rig_open(&rig, variant);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        check_generator(&rig, kind, shapes[i][0], shapes[i][1]);
    if (!test_engine_is_slow()) {
        check_generator(&rig, kind, 8, 1024);
        check_generator(&rig, kind, 12, 16);
    }
    rig_close(&rig);
}

START_TEST(kron)
{
    check_kind(_i, GENERATOR_KRON);
}
END_TEST

START_TEST(rgg)
{
    check_kind(_i, GENERATOR_RGG);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, kron);
    add_for_each_variant(tests, rgg);
}
