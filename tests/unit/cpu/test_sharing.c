/* What the engine suites cannot arrange: ranks whose processors or id places differ. */
#include "tests/unit/cpu/fixture.h"
#include "tests/unit/jobs.h"

enum { RANKS = 2 };

static const struct generator kron = {GENERATOR_KRON, 10, 16};

/* Each unit's count, and not only their sum, must be the same. */
START_TEST(a_unit_is_the_same_with_any_threads_and_vectors)
{
    struct triangle_query query = {STRATEGY_ONE_PHASE + _i, ORIENT_ID, .is_distributed = true};
    struct fixture fixtures[RANKS];
    struct graph *graphs[RANKS];
    struct triangle_run *runs[RANKS];
    for (int rank = 0; rank < RANKS; rank++) {
        struct fixture *fixture = &fixtures[rank];
        struct cpu_tuning tuning = cpu_default_tuning();
        tuning.threads = rank ? 3 : 1;
        tuning.vectors = rank ? VECTORS_AVX512 : VECTORS_NONE;
        fixture_open(fixture, tuning, 0);
        graphs[rank] = generate(fixture, kron);
        runs[rank] = triangles_prepare(fixture->stream, graphs[rank], &query, &fixture->err);
        ck_assert_msg(runs[rank], "%s", fixture->err.message);
    }
    ck_assert_uint_eq(runs[0]->base.fingerprint, runs[1]->base.fingerprint);
    ck_assert_uint_gt(runs[0]->units, 5);
    for (uint64_t unit = 0; unit < runs[0]->units; unit++) {
        for (int rank = 0; rank < RANKS; rank++) {
            struct fixture *fixture = &fixtures[rank];
            uint64_t next = unit;
            ck_assert(triangles_run(fixture->stream, runs[rank], &next, unit + 1, &fixture->err));
        }
        ck_assert_uint_eq(runs[0]->triangles, runs[1]->triangles);
    }
    for (int rank = 0; rank < RANKS; rank++) {
        struct engine *engine = fixtures[rank].engine;
        triangles_free(fixtures[rank].stream, runs[rank]);
        engine->ops->graph_free(engine, graphs[rank]);
        fixture_close(&fixtures[rank]);
    }
}
END_TEST

static uint64_t pagerank_fingerprint(struct fixture *fixture, struct id_places places)
{
    const struct engine_ops *ops = fixture->engine->ops;
    struct pagerank_query query = {.max_iterations = 1, .places = places, .partition = {0, RANKS}};
    struct graph *graph = generate(fixture, kron);
    struct pagerank_run *run = pagerank_prepare(fixture->stream, graph, &query, &fixture->err);
    ck_assert_msg(run, "%s", fixture->err.message);
    uint64_t fingerprint = run->base.fingerprint;
    pagerank_free(fixture->stream, run);
    ops->graph_free(fixture->engine, graph);
    return fingerprint;
}

START_TEST(scores_in_another_order_have_another_fingerprint)
{
    enum { VERTICES = 1 << 10 };
    uint32_t backwards[VERTICES];
    for (uint32_t vertex = 0; vertex < VERTICES; vertex++)
        backwards[vertex] = VERTICES - 1 - vertex;
    struct fixture fixture;
    fixture_open(&fixture, cpu_default_tuning(), 0);
    ck_assert_uint_ne(pagerank_fingerprint(&fixture, (struct id_places){0}),
                      pagerank_fingerprint(&fixture, (struct id_places){backwards, backwards}));
    fixture_close(&fixture);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_unit_is_the_same_with_any_threads_and_vectors, 0, 3);
    tcase_add_test(tests, scores_in_another_order_have_another_fingerprint);
}
