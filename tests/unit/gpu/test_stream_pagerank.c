/* PageRank in blocks, against as many iterations of the plain definition. */
#include "tests/unit/engine/pagerank_oracle.h"
#include "tests/unit/engine/party.h"
#include "tests/unit/gpu/stream_rig.h"

#include <stdlib.h>
#include <string.h>

static const struct setting settings[] = {
    {"", 64 << 20}, /* One block. */
    /* Many that all stay, with lists that span several, and in pieces. */
    {"stream_block_bytes=1000,stream_piece_arcs=5,pass_arcs=500,slice_us=1", 1 << 20},
    /* Only as much as it asks for, so that few stay or none. */
    {"stream_block_bytes=1500,stream_piece_arcs=40,pass_arcs=700,exchange_bytes=1000", 0},
};

enum { SETTINGS = sizeof settings / sizeof *settings, SMALL_BLOCKS = 1, NO_ROOM = 2 };

enum option {
    DOUBLE = 1,
    WEIGHTED = 2,
    PERSONALIZED = 4,
    DANGLING = 8,
    STARTED = 16,
    REORDERED = 32, /* The ids are in the opposite order to the vertices. */
    ALL_OPTIONS = 63,
};

/* One engine's graph, query and answer. Must not move while it is open. */
struct scoring {
    struct stream_rig rig;
    struct out_of_core_graph *graph;
    struct pagerank_query query;
    uint64_t bound;
    struct pagerank_run run;
    struct pagerank_rows rows;
    uint32_t slices;
};

static double *draw_weights(uint64_t edges)
{
    static const double choices[] = {0, 0, 1e-300, 2e300, 1, 2.5, 7, 0.1};
    uint64_t state = 11;
    double *weights = calloc(edges + 1, sizeof *weights);
    for (uint64_t i = 0; i < edges; i++)
        weights[i] = choices[random_below(&state, sizeof choices / sizeof *choices)];
    return weights;
}

static struct distribution every_nth(uint32_t vertices, uint32_t step)
{
    uint32_t count = (vertices + step - 1) / step, *chosen = calloc(count, sizeof *chosen);
    double *probabilities = calloc(count, sizeof *probabilities);
    for (uint32_t i = 0; i < count; i++) {
        chosen[i] = vertices - 1 - i * step;
        probabilities[i] = 2.0 * (i + 1) / count / (count + 1);
    }
    return (struct distribution){count, chosen, probabilities};
}

static struct pagerank_query query_with(const struct graph *graph, int options)
{
    struct pagerank_query query = {0.85, 0, 3, .double_precision = options & DOUBLE};
    if (options & WEIGHTED)
        query.weights = draw_weights(graph->edges);
    if (options & PERSONALIZED)
        query.personalization = every_nth(graph->vertices, 37);
    if (options & DANGLING)
        query.dangling = every_nth(graph->vertices, 5);
    if (options & STARTED)
        query.start = every_nth(graph->vertices, 1);
    if (options & REORDERED) {
        uint32_t *backwards = calloc(graph->vertices + 1, sizeof *backwards);
        for (uint32_t v = 0; v < graph->vertices; v++)
            backwards[v] = graph->vertices - 1 - v;
        query.places = (struct id_places){backwards, backwards};
    }
    return query;
}

static void scoring_open(struct scoring *s, struct setting setting, const struct sample *sample,
                         int options)
{
    struct error err = {0};
    *s = (struct scoring){0};
    stream_rig_open(&s->rig, setting);
    s->graph = out_of_core_graph_new(plain_image(sample, &s->rig.host), &s->rig.host,
                                     setting.working_bytes, &err);
    s->query = query_with(&s->graph->base, options);
    s->bound = pagerank_bytes_in_blocks(s->rig.rig.engine, &s->graph->base, &s->query);
    if (setting.working_bytes)
        ck_assert_uint_le(s->bound, setting.working_bytes);
    s->rows =
        (struct pagerank_rows){0, sample->vertices, calloc(sample->vertices + 1, sizeof(uint32_t)),
                               calloc(sample->vertices + 1, sizeof(double))};
}

static void scoring_close(struct scoring *s)
{
    const struct distribution given[] = {s->query.personalization, s->query.dangling,
                                         s->query.start};
    for (int i = 0; i < 3; i++) {
        free((void *)given[i].vertices);
        free((void *)given[i].probabilities);
    }
    free((void *)s->query.weights);
    free((void *)s->query.places.vertex_at);
    free(s->rows.vertices);
    free(s->rows.scores);
    out_of_core_graph_free(s->rig.rig.engine, s->graph);
    stream_rig_close(&s->rig, s->bound);
}

static bool try_scores(struct scoring *s, struct error *err)
{
    struct stream *stream = s->rig.rig.stream;
    struct pagerank_run *run = pagerank_prepare_in_blocks(stream, &s->graph->base, &s->query, err);
    if (!run)
        return false;
    bool ok = true;
    for (s->slices = 0; ok && !run->base.finished; s->slices++)
        ok = pagerank_run(stream, run, err);
    ok = ok && pagerank_rows(stream, run, &s->rows, err);
    s->run = *run;
    pagerank_free(stream, run);
    return ok;
}

static void check_scores(const struct scoring *s)
{
    const struct pagerank_query *query = &s->query;
    const struct pagerank_rows *rows = &s->rows;
    struct edge *edges = calloc(s->graph->base.edges + 1, sizeof *edges);
    graph_image_edges(s->graph->image, edges);
    struct iterated want = pagerank_iterate(&s->graph->base, edges, query, s->run.iterations);
    double error = query->double_precision ? 1e-11 : 1e-6;
    double least = query->double_precision ? 1e-290 : 1e-30;
    pagerank_check_scores("streamed", rows, want.scores, error, least);
    for (uint64_t i = 0; i < rows->count; i++) {
        uint32_t vertex = rows->vertices[i];
        if (i > 0 && (rows->scores[i - 1] == rows->scores[i]
                          ? id_place_of(query->places, rows->vertices[i - 1]) >
                                id_place_of(query->places, vertex)
                          : rows->scores[i - 1] < rows->scores[i]))
            ck_abort_msg("vertex %u belongs before the one above", vertex);
    }
    ck_assert_double_eq_tol(s->run.residual, want.residual, error);
    ck_assert_int_eq(s->run.converged, s->run.residual < query->tolerance);
    ck_assert(s->run.converged || s->run.iterations == query->max_iterations);
    ck_assert_double_ge(want.earlier_residual, query->tolerance - error);
    free(want.scores);
    free(edges);
}

static void score(struct scoring *s)
{
    struct error err = {0};
    ck_assert_msg(try_scores(s, &err), "%s", err.message);
    check_scores(s);
}

/* Frees the sample. */
static void check_options(struct setting setting, struct sample sample, int options)
{
    struct scoring s;
    scoring_open(&s, setting, &sample, options);
    score(&s);
    scoring_close(&s);
    sample_free(&sample);
}

static void check_same_rows(const struct scoring *a, const struct scoring *b)
{
    ck_assert_mem_eq(a->rows.vertices, b->rows.vertices, a->rows.count * sizeof(uint32_t));
    ck_assert_mem_eq(a->rows.scores, b->rows.scores, a->rows.count * sizeof(double));
    ck_assert(a->run.residual == b->run.residual);
}

START_TEST(every_option)
{
    static const int choices[] = {0, WEIGHTED | REORDERED, DOUBLE | PERSONALIZED,
                                  DANGLING | STARTED, ALL_OPTIONS};
    for (size_t i = 0; i < 2 * sizeof choices / sizeof *choices; i++)
        check_options(settings[_i], untidy(sample_skewed(200, 700, i + 1), i % 2, 2),
                      choices[i / 2]);
}
END_TEST

START_TEST(hubs_that_outgrow_a_block_and_rows_without_arcs)
{
    check_options(settings[_i], sample_book(800, 400), REORDERED);
    check_options(settings[_i], untidy(sample_star(700, 700), true, 3), DOUBLE | WEIGHTED);
    check_options(settings[_i], sample_new(500, "no edges"), PERSONALIZED);
    check_options(settings[_i], sample_new(1, "one vertex"), 0);
}
END_TEST

/* On a card, this is large enough for many threads on the host, and for copies beside kernels. */
START_TEST(some_blocks_stay_and_the_others_come_and_go)
{
    uint32_t times = test_engine_is_slow() ? 1 : 200;
    check_options((struct setting){"", times * (170 << 10)},
                  untidy(sample_skewed(times * 500, times * 15000, 12), _i, 13), WEIGHTED);
}
END_TEST

START_TEST(no_vertices_have_converged_at_once)
{
    struct scoring s;
    struct error err = {0};
    struct sample sample = sample_new(0, "nothing");
    scoring_open(&s, settings[0], &sample, 0);
    ck_assert_msg(try_scores(&s, &err), "%s", err.message);
    ck_assert(s.run.converged && s.slices == 0);
    scoring_close(&s);
    sample_free(&sample);
}
END_TEST

START_TEST(it_stops_at_the_tolerance_and_slices_end_within_iterations)
{
    struct scoring s;
    struct sample sample = sample_skewed(100, 600, 4);
    scoring_open(&s, settings[SMALL_BLOCKS], &sample, DOUBLE);
    s.query.tolerance = 1e-4;
    s.query.max_iterations = 100;
    score(&s);
    ck_assert(s.run.converged);
    ck_assert_uint_gt(s.slices, 2 * s.run.iterations);
    scoring_close(&s);
    sample_free(&sample);
}
END_TEST

/* The lists take several times the least budget. No list outgrows a block. */
START_TEST(the_budget_changes_no_bit)
{
    struct sample sample = sample_uniform(300, 14000, 5);
    struct scoring least, more;
    scoring_open(&least, (struct setting){"", 0}, &sample, WEIGHTED);
    score(&least);
    ck_assert_uint_lt(2 * least.bound, least.graph->image->arcs * 12);
    for (uint64_t times = 1; times <= 4; times *= 2) {
        scoring_open(&more, (struct setting){"", times * least.bound}, &sample, WEIGHTED);
        score(&more);
        check_same_rows(&least, &more);
        scoring_close(&more);
    }
    scoring_close(&least);
    sample_free(&sample);
}
END_TEST

START_TEST(vectors_that_do_not_fit_are_told_from_sizes_alone)
{
    struct stream_rig rig;
    stream_rig_open(&rig, settings[0]);
    struct graph_image sizes = {1 << 27, _i, .arcs = UINT64_C(36) << 27};
    struct out_of_core_graph graph = {graph_of_sizes(&sizes), &sizes, &rig.host, 1 << 30};
    struct pagerank_query query = {0.85, 0, .max_iterations = 1};
    uint64_t needed = pagerank_bytes_in_blocks(rig.rig.engine, &graph.base, &query);
    ck_assert_uint_ge(needed, UINT64_C(16) << 27);
    ck_assert_uint_le(needed, UINT64_C(26) << 27);
    graph.working_bytes = needed;
    ck_assert_uint_eq(pagerank_bytes_in_blocks(rig.rig.engine, &graph.base, &query), needed);
    stream_rig_close(&rig, 0);
}
END_TEST

static bool score_share(struct rig *rig, struct partition partition, void *context,
                        struct error *err)
{
    (void)rig;
    struct scoring *s = (struct scoring *)context + partition.rank;
    s->query.partition = partition;
    return try_scores(s, err);
}

/* With settings that differ among the ranks. Frees the sample. */
static void check_shared(uint32_t ranks, struct sample sample, int options)
{
    static const struct setting of_rank[MOST_RANKS] = {
        {"exchange_bytes=1000,stream_block_bytes=1500", 0},
        {"exchange_bytes=1000", 1 << 20},
        {"exchange_bytes=1000,stream_block_bytes=600,slice_us=1", 1 << 20},
        {"exchange_bytes=1000", 0}};
    struct scoring scorings[MOST_RANKS];
    struct party party = {.ranks = ranks};
    for (uint32_t rank = 0; rank < ranks; rank++) {
        scoring_open(&scorings[rank], of_rank[rank], &sample, options);
        party.rigs[rank] = &scorings[rank].rig.rig;
    }
    ck_assert_msg(party_run(&party, score_share, scorings), "%s", party.errors[0].message);
    check_scores(&scorings[0]);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        check_same_rows(&scorings[0], &scorings[rank]);
        ck_assert_uint_eq(scorings[rank].slices, scorings[0].run.iterations);
        ck_assert_uint_eq(scorings[rank].run.base.fingerprint, scorings[0].run.base.fingerprint);
    }
    party.failing_call = 2;
    ck_assert(!party_run(&party, score_share, scorings));
    ck_assert_uint_eq(party.failures, ranks);
    for (uint32_t rank = 0; rank < ranks; rank++)
        scoring_close(&scorings[rank]);
    sample_free(&sample);
}

START_TEST(ranks_share_the_rows)
{
    check_shared(_i, untidy(sample_skewed(300, 900, 6), true, 7), ALL_OPTIONS);
    check_shared(_i, sample_star(500, 0), 0);
    check_shared(_i, sample_clique(2), 0); /* Some ranks get no rows. */
}
END_TEST

/* Each limit lets the job get a little further, until it succeeds. */
START_TEST(a_shortage_of_host_memory_leaks_nothing)
{
    struct scoring s;
    struct error err = {0};
    struct sample sample = untidy(sample_skewed(100, 300, 8), _i, 9);
    uint64_t refusals = 0;
    scoring_open(&s, settings[NO_ROOM], &sample, ALL_OPTIONS);
    for (s.rig.host.limit = budget_used(&s.rig.host); !try_scores(&s, &err); refusals++) {
        ck_assert_msg(err.kind == ERR_OUT_OF_MEMORY, "%s", err.message);
        s.rig.host.limit += err.needed - err.available;
    }
    ck_assert_uint_ge(refusals, 4);
    check_scores(&s);
    scoring_close(&s);
    sample_free(&sample);
}
END_TEST

START_TEST(a_shortage_on_the_card_leaks_nothing)
{
    struct scoring s;
    struct sample sample = untidy(sample_skewed(60, 150, 10), true, 11);
    int failures = 0;
    scoring_open(&s, (struct setting){"failing_allocations=15", 1 << 20}, &sample, ALL_OPTIONS);
    for (int turn = 0; turn < 60; turn++) {
        struct error err = {0};
        if (try_scores(&s, &err))
            check_scores(&s);
        else
            ck_assert_msg(++failures && err.kind == ERR_OUT_OF_MEMORY, "%s", err.message);
    }
    ck_assert(failures > 10 && failures < 60);
    scoring_close(&s);
    sample_free(&sample);
}
END_TEST

START_TEST(a_run_can_be_stopped_within_an_iteration)
{
    struct scoring s;
    struct error err = {0};
    struct sample sample = sample_ring(300, 4);
    scoring_open(&s, settings[SMALL_BLOCKS], &sample, 0);
    struct stream *stream = s.rig.rig.stream;
    struct pagerank_run *run = pagerank_prepare_in_blocks(stream, &s.graph->base, &s.query, &err);
    ck_assert_msg(run && pagerank_run(stream, run, &err), "%s", err.message);
    control_stop(stream->control, ERR_CANCELLED);
    ck_assert(!pagerank_run(stream, run, &err));
    ck_assert_int_eq(err.kind, ERR_CANCELLED);
    ck_assert_uint_eq(run->iterations, 0);
    pagerank_free(stream, run);
    scoring_close(&s);
    sample_free(&sample);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_option, 0, SETTINGS);
    tcase_add_loop_test(tests, hubs_that_outgrow_a_block_and_rows_without_arcs, 0, SETTINGS);
    tcase_add_loop_test(tests, some_blocks_stay_and_the_others_come_and_go, 0, 2);
    tcase_add_test(tests, no_vertices_have_converged_at_once);
    tcase_add_test(tests, it_stops_at_the_tolerance_and_slices_end_within_iterations);
    tcase_add_test(tests, the_budget_changes_no_bit);
    tcase_add_loop_test(tests, vectors_that_do_not_fit_are_told_from_sizes_alone, 0, 2);
    tcase_add_loop_test(tests, ranks_share_the_rows, 1, MOST_RANKS + 1);
    tcase_add_loop_test(tests, a_shortage_of_host_memory_leaks_nothing, 0, 2);
    tcase_add_test(tests, a_shortage_on_the_card_leaks_nothing);
    tcase_add_test(tests, a_run_can_be_stopped_within_an_iteration);
}
