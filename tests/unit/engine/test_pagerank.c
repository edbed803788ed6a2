/* PageRank. The oracle runs as many iterations as the engine did, so that the scores can be held to
 * the precision asked for; whether that number was right is checked apart. */
#include "tests/unit/engine/ballast.h"
#include "tests/unit/engine/pagerank_oracle.h"
#include "tests/unit/engine/subject.h"
#include "tests/unit/engine/trial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum weighting { UNWEIGHTED, ORDINARY, MANY_ZEROS, EXTREME, ALL_ZEROS, WEIGHTINGS };
enum { PERSONALIZED = 1, DANGLING = 2, STARTED = 4, SEEDINGS = 8 };

struct request {
    const char *name;
    struct pagerank_query query; /* Without weights or distributions. */
    enum weighting weighting;    /* A graph keeps its weights until its indexes are dropped. */
    int seeding;                 /* Which distributions are given. */
};

struct table {
    struct pagerank_run run;
    struct pagerank_rows rows;
};

static double draw_weight(enum weighting weighting, uint64_t *state)
{
    static const double extremes[] = {1e-300, 3e-300, 2e-300, 1e300, 2e300, 1};
    double ordinary = (double)(1 + random_below(state, 1000)) / 7;
    if (weighting == EXTREME)
        return extremes[random_below(state, sizeof extremes / sizeof *extremes)];
    return weighting == ALL_ZEROS || (weighting == MANY_ZEROS && random_below(state, 2)) ? 0
                                                                                         : ordinary;
}

/* In falling order of vertex, and with a share of 0 among the others. */
static struct distribution draw_distribution(uint32_t vertices, uint32_t step)
{
    uint32_t count = (vertices + step - 1) / step;
    uint32_t *chosen = output_array(count, sizeof *chosen);
    double *probabilities = output_array(count, sizeof *probabilities), total = 0;
    for (uint32_t i = 0; i < count; i++) {
        chosen[i] = vertices - 1 - i * step;
        probabilities[i] = (i + step) % 11 + (i == 0);
        total += probabilities[i];
    }
    for (uint32_t i = 0; i < count; i++)
        probabilities[i] /= total;
    return (struct distribution){count, chosen, probabilities};
}

static struct pagerank_query query_open(const struct graph *graph, const struct request *request)
{
    struct pagerank_query query = request->query;
    if (request->weighting != UNWEIGHTED) {
        uint64_t state = UINT64_C(0x9e3779b97f4a7c15);
        double *weights = output_array(graph->edges, sizeof *weights);
        for (uint64_t i = 0; i < graph->edges; i++)
            weights[i] = draw_weight(request->weighting, &state);
        query.weights = weights;
    }
    if (request->seeding & PERSONALIZED)
        query.personalization = draw_distribution(graph->vertices, 37);
    if (request->seeding & DANGLING)
        query.dangling = draw_distribution(graph->vertices, 5);
    if (request->seeding & STARTED)
        query.start = draw_distribution(graph->vertices, request->seeding & DANGLING ? 1 : 100);
    return query;
}

static void query_close(const struct pagerank_query *query)
{
    const struct distribution distributions[] = {query->personalization, query->dangling,
                                                 query->start};
    for (int i = 0; i < 3; i++) {
        free((void *)distributions[i].vertices);
        free((void *)distributions[i].probabilities);
    }
    free((void *)query->weights);
}

static struct pagerank_rows rows_open(uint64_t first, uint64_t count)
{
    return (struct pagerank_rows){first, count, output_array(count, sizeof(uint32_t)),
                                  output_array(count, sizeof(double))};
}

static void rows_close(struct pagerank_rows *rows)
{
    free(rows->vertices);
    free(rows->scores);
}

/* Fills the table's rows, which may be any window. */
static bool try_table(struct rig *rig, struct graph *graph, const struct pagerank_query *query,
                      struct table *table, struct error *err)
{
    struct pagerank_run *run = pagerank_prepare(rig->stream, graph, query, err);
    if (!run)
        return false;
    bool ok = true;
    while (ok && !run->base.finished)
        ok = pagerank_run(rig->stream, run, err);
    ok = ok && pagerank_rows(rig->stream, run, &table->rows, err);
    table->run = *run;
    pagerank_free(rig->stream, run);
    return ok;
}

static void check_stopping(const char *name, const struct pagerank_query *query,
                           const struct pagerank_run *run, const struct iterated *want)
{
    double slack =
        query->double_precision ? 1e-12 + 1e-9 * want->residual : 5e-7 + 1e-5 * want->residual;
    ck_assert_msg(fabs(run->residual - want->residual) <= slack, "%s: residual %g, not %g", name,
                  run->residual, want->residual);
    ck_assert_msg(run->converged == (run->residual < query->tolerance),
                  "%s: converged is %d at a residual of %g", name, run->converged, run->residual);
    ck_assert_msg(run->converged ? run->iterations <= query->max_iterations
                                 : run->iterations == query->max_iterations,
                  "%s: %u iterations", name, run->iterations);
    ck_assert_msg(want->earlier_residual >= query->tolerance - slack,
                  "%s: it went on after a residual of %g", name, want->earlier_residual);
}

static void check_scores(const char *name, const struct pagerank_query *query,
                         const struct pagerank_rows *rows, double *expected)
{
    double relative = query->double_precision ? 1e-9 : 1e-5;
    double absolute = query->double_precision ? 1e-290 : 1e-30, sum = 0;
    pagerank_check_scores(name, rows, expected, relative, absolute);
    for (uint64_t i = 0; i < rows->count; i++) {
        uint32_t vertex = rows->vertices[i];
        double score = rows->scores[i];
        if (i > 0 && (rows->scores[i - 1] < score ||
                      (rows->scores[i - 1] == score && rows->vertices[i - 1] > vertex)))
            ck_abort_msg("%s: row %" PRIu64 " belongs before the one above", name, i);
        sum += score;
    }
    ck_assert_msg(fabs(sum - 1) <= 1e-6, "%s: the scores add up to %.9f", name, sum);
}

static bool try_request(struct rig *rig, struct graph *graph, const void *input, struct error *err)
{
    const struct request *request = input;
    struct pagerank_query query = query_open(graph, request);
    struct table table = {.rows = rows_open(0, graph->vertices)};
    struct edge *edges = output_array(graph->edges, sizeof *edges);
    bool ok =
        try_table(rig, graph, &query, &table, err) && graph_edges(rig->stream, graph, edges, err);
    if (ok) {
        struct iterated want = pagerank_iterate(graph, edges, &query, table.run.iterations);
        check_scores(request->name, &query, &table.rows, want.scores);
        check_stopping(request->name, &query, &table.run, &want);
        free(want.scores);
    }
    free(edges);
    rows_close(&table.rows);
    query_close(&query);
    return ok;
}

static uint64_t request_bytes(struct rig *rig, struct graph *graph, const void *input)
{
    struct pagerank_query query = query_open(graph, input);
    uint64_t bytes = pagerank_bytes(rig->engine, graph, &query);
    query_close(&query);
    return bytes;
}

static void check_request(struct rig *rig, struct graph *graph, struct request request)
{
    struct error err = {0};
    if (!try_request(rig, graph, &request, &err))
        ck_abort_msg("%s: %s", request.name, err.message);
}

/* Frees the sample. */
static void check_on_sample(struct rig *rig, struct sample sample, struct request request)
{
    struct graph *graph = graph_of(rig, &sample);
    request.name = sample.name;
    check_request(rig, graph, request);
    graph_close(rig, graph);
    sample_free(&sample);
}

static struct table table_of(struct rig *rig, struct graph *graph, const struct request *request,
                             uint64_t first, uint64_t count)
{
    struct error err = {0};
    struct pagerank_query query = query_open(graph, request);
    struct table table = {.rows = rows_open(first, count)};
    ck_assert_msg(try_table(rig, graph, &query, &table, &err), "%s", err.message);
    query_close(&query);
    return table;
}

/* Frees `part`. */
static void check_same_bits(const struct table *whole, struct table part)
{
    uint64_t first = part.rows.first, count = part.rows.count;
    ck_assert_msg(
        memcmp(whole->rows.vertices + first, part.rows.vertices, count * sizeof(uint32_t)) == 0 &&
            memcmp((void *)(whole->rows.scores + first), (void *)part.rows.scores,
                   count * sizeof(double)) == 0,
        "%" PRIu64 " rows from %" PRIu64 " differ from those of an earlier run", count, first);
    ck_assert_uint_eq(part.run.iterations, whole->run.iterations);
    ck_assert(part.run.residual == whole->run.residual);
    rows_close(&part.rows);
}

static struct pagerank_query plain_iterations(uint32_t iterations, bool double_precision)
{
    return (struct pagerank_query){0.85, 0, iterations, .double_precision = double_precision};
}

static struct pagerank_query few_iterations(bool double_precision)
{
    return plain_iterations(test_engine_is_slow() ? 3 : 8, double_precision);
}

/* Directed, it has dead ends. Either way it ends with isolated vertices. */
static struct sample sample_web(uint32_t vertices, bool directed)
{
    struct sample sample = untidy(sample_skewed(vertices, 3 * vertices, 1), directed, 1);
    sample.vertices += vertices / 10;
    return sample;
}

/* Hubs of all in-degrees from `vertices` down to a few dozen, among vertices of almost none. */
static struct sample sample_hubs(uint32_t vertices, bool directed)
{
    struct sample sample = sample_new(vertices, "hubs among %u, directed %d", vertices, directed);
    sample.directed = directed;
    for (uint32_t hub = 0, step = 1; vertices / step > 20; hub++, step *= 3) {
        for (uint32_t v = hub; v < vertices; v += step)
            sample_add(&sample, v, hub);
        sample_add(&sample, hub, vertices / 2 + hub);
    }
    return shuffled(sample, vertices);
}

START_TEST(every_weighting_and_seeding)
{
    struct rig rig;
    rig_open(&rig, _i);
    for (int directed = 0, turn = 0; directed < 2; directed++) {
        struct sample sample = sample_web(test_engine_is_slow() ? 130 : 900, directed);
        struct graph *graph = graph_of(&rig, &sample);
        for (int weighting = 0; weighting < WEIGHTINGS; weighting++) {
            if (!takes_turn(_i, weighting + directed))
                continue;
            for (int i = 0; i < (test_engine_is_slow() ? 2 : 2 * SEEDINGS); i++, turn++)
                check_request(&rig, graph,
                              (struct request){sample.name, few_iterations(i % 2), weighting,
                                               (turn + turn / SEEDINGS + 3 * _i) % SEEDINGS});
            check_request(
                &rig, graph,
                (struct request){"unweighted after weighted", .query = few_iterations(0)});
            drop_indexes(&rig, graph);
        }
        graph_close(&rig, graph);
        sample_free(&sample);
    }
    rig_close(&rig);
}
END_TEST

START_TEST(graphs_of_every_shape)
{
    struct rig rig;
    rig_open(&rig, _i);
    uint32_t many = test_engine_is_slow() ? 3300 : 40000;
    struct sample samples[] = {
        sample_hubs(many, true),     sample_hubs(many, false),
        sample_hubs(many / 3, true), sample_new(1, "one vertex"),
        sample_new(300, "no edges"), sample_clique(2),
        sample_clique(70),           untidy(sample_bipartite(33, 65), true, 1),
        sample_ring(1025, 1),        untidy(sample_uniform(257, 300, 2), true, 2),
    };
    for (int i = 0; i < (int)(sizeof samples / sizeof *samples); i++)
        if (takes_turn(_i, i))
            check_on_sample(&rig, samples[i],
                            (struct request){.query = few_iterations((i + _i / 2) / 2 % 2),
                                             .weighting = (i + _i / 2) % 3,
                                             .seeding = i % 4 == 3 ? PERSONALIZED : 0});
        else
            sample_free(&samples[i]);
    rig_close(&rig);
}
END_TEST

START_TEST(it_stops_when_it_should)
{
    static const struct pagerank_query queries[] = {
        {.damping = 0.85, .tolerance = 1e-6, .max_iterations = 100},
        {.damping = 0.5, .tolerance = 1e-11, .max_iterations = 1000, .double_precision = true},
        {.damping = 0.99, .tolerance = 1e-9, .max_iterations = 5, .double_precision = true},
        {.damping = 0.85, .tolerance = 1e-6, .max_iterations = 1},
        {.damping = 0.85, .tolerance = 10, .max_iterations = 1},
        {.damping = 0.85, .tolerance = 1e-2, .max_iterations = UINT32_MAX},
        {.damping = 0, .tolerance = 1e-6, .max_iterations = 100},
        /* The change soon is 0, which is not below a tolerance of 0. */
        {.damping = 0, .tolerance = 0, .max_iterations = 7},
    };
    struct rig rig;
    rig_open(&rig, _i);
    for (int i = 0; i < (int)(sizeof queries / sizeof *queries); i++)
        if (takes_turn(_i, i))
            check_on_sample(&rig, sample_web(test_engine_is_slow() ? 60 : 2000, true),
                            (struct request){.query = queries[i], .seeding = i % 3 == 1});
    rig_close(&rig);
}
END_TEST

START_TEST(a_graph_without_vertices_has_converged)
{
    struct rig rig;
    struct error err = {0};
    rig_open(&rig, _i);
    struct sample sample = sample_new(0, "no vertices");
    struct graph *graph = graph_of(&rig, &sample);
    struct pagerank_query query = few_iterations(_i % 2);
    struct pagerank_run *run = pagerank_prepare(rig.stream, graph, &query, &err);
    ck_assert_msg(run, "%s", err.message);
    ck_assert(run->base.finished && run->converged && run->iterations == 0 && run->residual == 0);
    ck_assert(pagerank_rows(rig.stream, run, &(struct pagerank_rows){0}, &err));
    pagerank_free(rig.stream, run);
    graph_close(&rig, graph);
    rig_close(&rig);
}
END_TEST

/* The leaves of a star tie exactly, so windows cut through a run of equal scores. */
START_TEST(windows_agree_with_the_whole_table)
{
    struct rig rig;
    rig_open(&rig, _i);
    uint32_t count = test_engine_is_slow() ? 400 : 6000;
    struct sample samples[] = {sample_star(count, count / 3), sample_web(count, true)};
    for (int i = 0; i < 2; i++) {
        struct graph *graph = graph_of(&rig, &samples[i]);
        struct request request = {samples[i].name, .query = plain_iterations(1, (i + _i) % 2)};
        uint32_t all = graph->vertices;
        const struct window windows[] = {{0, 1},       {0, 10},      {7, 100},     {0, all / 2},
                                         {all / 2, 3}, {all - 5, 5}, {1, all - 1}, {all, 0}};
        struct table whole = table_of(&rig, graph, &request, 0, all);
        for (uint32_t row = 1; i == 0 && row < all; row++)
            if (whole.rows.vertices[row] != row - (row <= count / 3))
                ck_abort_msg("row %u of a star has vertex %u", row, whole.rows.vertices[row]);
        for (int w = 0; w < (int)(sizeof windows / sizeof *windows); w++)
            if (takes_turn(_i, w + i))
                check_same_bits(
                    &whole, table_of(&rig, graph, &request, windows[w].first, windows[w].count));
        rows_close(&whole.rows);
        graph_close(&rig, graph);
        sample_free(&samples[i]);
    }
    rig_close(&rig);
}
END_TEST

static void check_repeats(struct rig *rig, struct graph *graph, const struct request *request)
{
    struct table first = table_of(rig, graph, request, 0, graph->vertices);
    check_same_bits(&first, table_of(rig, graph, request, 0, graph->vertices));
    drop_indexes(rig, graph);
    check_same_bits(&first, table_of(rig, graph, request, 0, graph->vertices));
    rows_close(&first.rows);
}

START_TEST(a_repeat_gives_the_same_bits)
{
    struct rig rig;
    rig_open(&rig, _i);
    uint32_t count = test_engine_is_slow() ? 300 : 20000;
    struct sample sample = _i % 2 ? sample_hubs(count, _i / 2) : sample_web(count, !_i);
    struct graph *graph = graph_of(&rig, &sample);
    check_repeats(&rig, graph,
                  &(struct request){sample.name, few_iterations(_i != 1), _i % 3 != 2, _i});
    graph_close(&rig, graph);
    sample_free(&sample);
    rig_close(&rig);
}
END_TEST

START_TEST(an_endless_job_comes_in_slices_on_any_stream_and_stops)
{
    struct rig rig;
    struct error err = {0};
    rig_open(&rig, _i);
    struct stream *streams[] = {rig.stream, rig.ops->stream_open(rig.engine, &err)};
    ck_assert_msg(streams[1], "%s", err.message);
    streams[1]->control = &rig.control;
    struct sample sample = sample_web(50, true);
    struct graph *graph = graph_of(&rig, &sample);
    struct pagerank_query query = plain_iterations(UINT32_MAX, false);
    struct pagerank_run *run = pagerank_prepare(rig.stream, graph, &query, &err);
    ck_assert_msg(run, "%s", err.message);
    for (int slice = 0; slice < 2 || run->iterations == 0; slice++) {
        ck_assert_msg(pagerank_run(streams[slice % 2], run, &err), "%s", err.message);
        ck_assert(!run->base.finished);
    }
    control_stop(&rig.control, ERR_TIMEOUT);
    ck_assert(!pagerank_run(rig.stream, run, &err));
    ck_assert_int_eq(err.kind, ERR_TIMEOUT);
    pagerank_free(streams[1], run);
    rig.ops->stream_close(streams[1]);
    graph_close(&rig, graph);
    sample_free(&sample);
    rig_close(&rig);
}
END_TEST

START_TEST(pagerank_behaves_as_a_job)
{
    uint32_t count = test_engine_is_slow() ? 300 : 8000;
    struct sample samples[] = {sample_web(count, true), sample_web(count, false),
                               sample_hubs(count, true), sample_new(count, "no edges"),
                               sample_web(100, _i % 2)};
    enum { SAMPLES = sizeof samples / sizeof *samples };
    struct request requests[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        requests[i] =
            (struct request){samples[i].name, plain_iterations(2, (i + _i / 2) % 2),
                             i % 3 == 2 ? UNWEIGHTED : ORDINARY, i % 2 ? 0 : SEEDINGS - 1};
    check_trials(_i, request_bytes, try_request, samples, SAMPLES, requests, sizeof *requests);
}
END_TEST

START_TEST(millions_of_arcs)
{
    struct rig rig;
    struct error err = {0};
    rig_open(&rig, 0);
    struct generator kron = {GENERATOR_KRON, rig_is_card(&rig) ? 20 : 16, 10};
    struct graph *graph = rig.ops->generate(rig.stream, &kron, &err);
    ck_assert_msg(graph, "%s", err.message);
    struct request request = {"kron", .query = {0.85, 1e-6, .max_iterations = 100}};
    check_request(&rig, graph, request);
    if (rig_is_card(&rig))
        check_repeats(&rig, graph, &request);
    graph_close(&rig, graph);

    uint32_t count = large_count(&rig) / 10;
    check_on_sample(&rig, sample_web(count, true),
                    (struct request){NULL, plain_iterations(4, true), MANY_ZEROS, SEEDINGS - 1});
    check_on_sample(&rig, sample_hubs(count, true),
                    (struct request){.query = plain_iterations(4, false)});
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, every_weighting_and_seeding);
    add_for_each_variant(tests, graphs_of_every_shape);
    add_for_each_variant(tests, it_stops_when_it_should);
    add_for_each_variant(tests, a_graph_without_vertices_has_converged);
    add_for_each_variant(tests, windows_agree_with_the_whole_table);
    add_for_each_variant(tests, a_repeat_gives_the_same_bits);
    add_for_each_variant(tests, an_endless_job_comes_in_slices_on_any_stream_and_stops);
    add_for_each_variant(tests, pagerank_behaves_as_a_job);
    if (!test_engine_is_slow())
        tcase_add_test(tests, millions_of_arcs);
}
