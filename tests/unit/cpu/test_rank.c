/* What this engine promises of sorting and ranking beyond the suites in tests/unit/engine. */
#include "tests/unit/cpu/fixture.h"
#include "tests/unit/jobs.h"

#include <stdlib.h>

/* Returns the graph's scores, best first, for the caller to free. */
static double *scores_of(struct fixture *fixture, struct graph *graph)
{
    struct pagerank_query query = {0.85, 0, 5, .double_precision = true};
    struct pagerank_run *run = pagerank_prepare(fixture->stream, graph, &query, &fixture->err);
    ck_assert_ptr_nonnull(run);
    while (!run->base.finished)
        ck_assert(pagerank_run(fixture->stream, run, &fixture->err));
    struct pagerank_rows rows = {0, graph->vertices, calloc(graph->vertices, sizeof(uint32_t)),
                                 calloc(graph->vertices, sizeof(double))};
    ck_assert(pagerank_rows(fixture->stream, run, &rows, &fixture->err));
    pagerank_free(fixture->stream, run);
    free(rows.vertices);
    return rows.scores;
}

/* Vertex 0 is joined to all the rest; with `chords`, each of those to one more. */
static struct graph *build_star(struct fixture *fixture, uint32_t vertices, bool chords)
{
    struct edge_block block = {calloc(vertices, 2 * sizeof(struct edge)), 0};
    for (uint32_t v = 1; v < vertices; v++) {
        block.edges[block.count++] = (struct edge){v, 0};
        if (chords)
            block.edges[block.count++] = (struct edge){v, v * v % vertices};
    }
    struct graph *graph = build_block(fixture, block, vertices, false);
    ck_assert_ptr_nonnull(graph);
    return graph;
}

START_TEST(tiny_jobs_start_no_threads)
{
    enum { COUNT = 2000 };
    static uint32_t columns[4][COUNT];
    struct cpu_tuning tuning = cpu_default_tuning();
    tuning.threads = 2;
    struct fixture fixture;
    fixture_open(&fixture, tuning, 0);
    const struct engine_ops *ops = fixture.engine->ops;
    int threads = threads_in_process();

    for (uint32_t i = 0; i < COUNT; i++)
        columns[0][i] = i - 1;
    struct list_job lists = {.successors = columns[0], .count = COUNT, .ranks = columns[1]};
    ck_assert(compute_job(fixture.stream, JOB_rank_list, NULL, &lists, &fixture.err));
    for (int descending = 0; descending < 2; descending++) {
        struct sort_job sort = {NUMBER_UINT32, descending, COUNT, columns[0], .order = columns[1]};
        ck_assert(compute_job(fixture.stream, JOB_sort, NULL, &sort, &fixture.err));
    }
    struct graph *star = build_star(&fixture, COUNT, false);
    struct tree_job tree = {NO_NODE, .parents = columns[0], .depths = columns[1],
                            .preorders = columns[2], .sizes = columns[3]};
    ck_assert(compute_job(fixture.stream, JOB_rank_tree, star, &tree, &fixture.err));
    free(scores_of(&fixture, star));

    ck_assert_int_eq(threads_in_process(), threads);
    ops->graph_free(fixture.engine, star);
    fixture_close(&fixture);
}
END_TEST

START_TEST(scores_do_not_depend_on_the_team)
{
    enum { VERTICES = 30011, TEAMS = 3 };
    struct cpu_tuning tunings[TEAMS] = {cpu_default_tuning(), cpu_default_tuning(),
                                        crowded_tuning()};
    tunings[0].threads = 1;
    tunings[1].threads = 5;
    tunings[1].slice_ms = 0;
    double *scores[TEAMS];
    for (int i = 0; i < TEAMS; i++) {
        struct fixture fixture;
        fixture_open(&fixture, tunings[i], 0);
        struct graph *graph = build_star(&fixture, VERTICES, true);
        scores[i] = scores_of(&fixture, graph);
        fixture.engine->ops->graph_free(fixture.engine, graph);
        fixture_close(&fixture);
    }
    for (int row = 0; row < VERTICES; row++)
        if (scores[0][row] != scores[1][row] || scores[0][row] != scores[2][row])
            ck_abort_msg("row %d differs", row);
    for (int i = 0; i < TEAMS; i++)
        free(scores[i]);
}
END_TEST

/* Stretches of 16 keys, so that runs of outliers empty many of them and cross many seams. */
START_TEST(runs_of_outliers_are_merged_back_stably)
{
    enum { COUNT = 3000, ROUNDS = 200, RUNS = 4, LONGEST_RUN = 150 };
    static uint32_t input[COUNT], keys[COUNT], order[COUNT];
    struct cpu_tuning tuning = crowded_tuning();
    tuning.threads = 1;
    struct fixture fixture;
    fixture_open(&fixture, tuning, 0);
    uint64_t state = 1;
    int nearly_sorted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t i = 0; i < COUNT; i++)
            keys[i] = input[i] = i / 4;
        for (int run = 0; run < RUNS; run++) {
            uint32_t from = random_below(&state, COUNT), to = random_below(&state, COUNT);
            for (uint32_t i = random_below(&state, LONGEST_RUN * (1 + round % 2)); i-- > 0;)
                keys[(to + i) % COUNT] = input[(to + i) % COUNT] = (from + i) / 4;
        }
        struct sort_job job = {NUMBER_UINT32, false, COUNT, keys, .order = order};
        ck_assert(compute_job(fixture.stream, JOB_sort, NULL, &job, &fixture.err));
        nearly_sorted += job.was_nearly_sorted;
        for (uint32_t i = 0; i < COUNT; i++)
            if (keys[i] != input[order[i]] ||
                (i > 0 &&
                 (keys[i - 1] > keys[i] || (keys[i - 1] == keys[i] && order[i - 1] >= order[i]))))
                ck_abort_msg("round %d: key %u is out of place", round, i);
    }
    ck_assert(nearly_sorted > 0 && nearly_sorted < ROUNDS);
    fixture_close(&fixture);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, tiny_jobs_start_no_threads);
    tcase_add_test(tests, scores_do_not_depend_on_the_team);
    tcase_add_test(tests, runs_of_outliers_are_merged_back_stably);
}
