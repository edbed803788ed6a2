/* Lists whose lengths lie at and beside the sizes where kernels change method or run out of
 * streams.
 */
#include "tests/unit/engine/rig.h"

static const uint32_t boundaries[] = {4, 8, 16, 32, 48, 64, 128, 256};
enum { BOUNDARIES = sizeof boundaries / sizeof *boundaries };

/* A clique's work grows with the cube of its size. */
enum { LARGEST_CHEAP_CLIQUE = 66 };

static int clique_queries(const struct rig *rig, uint32_t size)
{
    if (test_engine_is_slow())
        return size <= LARGEST_CHEAP_CLIQUE ? STRATEGIES : 1;
    return size <= LARGEST_CHEAP_CLIQUE || rig_is_card(rig) ? FORCED_QUERIES : STRATEGIES;
}

START_TEST(cliques)
{
    struct rig rig;
    rig_open(&rig, _i);
    /* A clique's degree is one less than its size, hence the fourth size. */
    for (int i = 0; i < BOUNDARIES; i++)
        for (uint32_t size = boundaries[i] - 1; size <= boundaries[i] + 2; size++)
            check_sample(&rig, sample_clique(size), clique_queries(&rig, size));
    rig_close(&rig);
}
END_TEST

START_TEST(hub_degrees)
{
    struct rig rig;
    rig_open(&rig, _i);
    int queries = test_engine_is_slow() ? 2 : FORCED_QUERIES;
    for (int i = 0; i < BOUNDARIES; i++)
        for (uint32_t degree = boundaries[i] - 1; degree <= boundaries[i] + 1; degree++) {
            check_sample(&rig, sample_wheel(degree, degree % 2 ? 0 : degree), queries);
            check_sample(&rig, sample_book(degree + 1, 0), queries);
            check_sample(&rig, sample_book(degree + 1, degree - 1), queries);
        }
    rig_close(&rig);
}
END_TEST

/* In a clique every probe hits; here about half of them miss. */
START_TEST(dense_random_graphs)
{
    struct rig rig;
    rig_open(&rig, _i);
    check_sample(&rig, sample_uniform(70, 2000, 1), FORCED_QUERIES);
    check_sample(&rig, sample_uniform(140, 6000, 2), 2 * STRATEGIES);
    if (!test_engine_is_slow())
        check_sample(&rig, sample_uniform(600, 50000, 3), FORCED_QUERIES);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, cliques);
    add_for_each_variant(tests, hub_degrees);
    add_for_each_variant(tests, dense_random_graphs);
}
