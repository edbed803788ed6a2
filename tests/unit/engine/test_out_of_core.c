/* Graphs and jobs that are too large for the engine, through the wrapper that the server uses. */
#include "graph/out_of_core/graph.h"
#include "graph/out_of_core/residency.h"
#include "tests/unit/engine/pagerank_oracle.h"
#include "tests/unit/engine/party.h"
#include "tests/unit/engine/trial.h"

#include <stdlib.h>

enum { BUDGET = 1 << 20, ITERATIONS = 3 };

/* Must not move while it is open. */
struct site {
    struct rig rig;
    struct budget host;
};

static void site_open(struct site *site, int variant, uint64_t budget)
{
    struct error err;
    site->host = (struct budget){.limit = UINT64_MAX, .setting = "host-memory"};
    ck_assert(rig_open_within(&site->rig, variant, budget));
    ck_assert_ptr_nonnull(residency_wrap_from(0, site->rig.engine, &site->host, &err));
    site->rig.ops = site->rig.engine->ops;
}

static void site_close(struct site *site)
{
    ck_assert_uint_eq(budget_used(&site->host), 0);
    rig_close(&site->rig);
}

/* Its lists alone are more than BUDGET. */
static struct sample large_sample(bool directed)
{
    return untidy(sample_uniform(10000, directed ? 210000 : 115000, 1), directed, 2);
}

/* It fits BUDGET, but neither its build nor any index does beside it. */
static struct sample middling_sample(void)
{
    return sample_skewed(5000, 75000, 3);
}

static void check_total(struct rig *rig, struct graph *graph, const struct oracle *oracle)
{
    check_query(rig, graph, oracle, (struct triangle_query){0}, WHOLE_TABLE);
}

struct scoring {
    struct graph *graph;
    struct pagerank_query query;
    struct edge *edges;
    double *weights;
};

static struct scoring scoring_open(struct rig *rig, struct graph *graph, bool with_options)
{
    static const uint32_t vertices[] = {900, 7, 3};
    static const double probabilities[] = {0.5, 0.25, 0.25}, whole = 1;
    struct error err;
    struct scoring scoring = {graph,
                              {.damping = 0.85, .max_iterations = ITERATIONS},
                              .edges = output_array(graph->edges, sizeof(struct edge))};
    ck_assert(graph_edges(rig->stream, graph, scoring.edges, &err));
    if (!with_options)
        return scoring;
    scoring.query.weights = scoring.weights = output_array(graph->edges, sizeof(double));
    for (uint64_t i = 0; i < graph->edges; i++)
        scoring.weights[i] = (double)(i * i % 7);
    scoring.query.double_precision = true;
    scoring.query.personalization = (struct distribution){3, vertices, probabilities};
    scoring.query.dangling = (struct distribution){1, vertices + 1, &whole};
    scoring.query.start = (struct distribution){1, vertices, &whole};
    return scoring;
}

static void scoring_close(struct scoring *scoring)
{
    free(scoring->edges);
    free(scoring->weights);
}

static void check_rows(const struct scoring *scoring, const struct pagerank_rows *rows)
{
    double *expected =
        pagerank_iterate(scoring->graph, scoring->edges, &scoring->query, ITERATIONS).scores;
    double error = scoring->query.double_precision ? 1e-9 : 1e-5;
    pagerank_check_scores("hosted", rows, expected, error, 0);
    for (uint64_t i = 1; i < rows->count; i++)
        if (rows->scores[i] > rows->scores[i - 1])
            ck_abort_msg("vertex %u belongs before the one above", rows->vertices[i]);
    free(expected);
}

static bool try_scores(struct rig *rig, const struct scoring *scoring, struct error *err)
{
    uint32_t count = scoring->graph->vertices;
    struct pagerank_run *run = pagerank_prepare(rig->stream, scoring->graph, &scoring->query, err);
    if (!run)
        return false;
    struct pagerank_rows rows = {0, count, output_array(count, sizeof(uint32_t)),
                                 output_array(count, sizeof(double))};
    bool ok = true;
    while (ok && !run->base.finished)
        ok = pagerank_run(rig->stream, run, err);
    if (ok && scoring->query.partition.rank == 0 &&
        (ok = pagerank_rows(rig->stream, run, &rows, err)))
        check_rows(scoring, &rows);
    pagerank_free(rig->stream, run);
    free(rows.vertices);
    free(rows.scores);
    return ok;
}

static void check_scores(struct rig *rig, struct graph *graph, bool with_options)
{
    struct error err;
    struct scoring scoring = scoring_open(rig, graph, with_options);
    uint64_t bound = pagerank_bytes(rig->engine, graph, &scoring.query);
    ck_assert_uint_le(rig_used(rig) + bound, rig->ops->memory(rig->engine).budget);
    ck_assert_msg(try_scores(rig, &scoring, &err), "%s", err.message);
    scoring_close(&scoring);
}

/* Frees the sample. */
static void check_jobs(uint64_t budget, struct sample sample, bool is_out_of_core)
{
    struct site site;
    struct rig *rig = &site.rig;
    site_open(&site, 0, budget);
    struct oracle oracle = oracle_of(&sample);
    struct edge_block blocks[SAMPLE_BLOCKS];
    struct edge_list list = sample_list(&sample, blocks);
    uint64_t bound = rig->idle_bytes + rig->ops->build_bytes(rig->engine, &list);
    struct graph *graph = build_checked(rig, &sample, &oracle);
    ck_assert_uint_le(rig->ops->memory(rig->engine).peak, bound);
    ck_assert_uint_le(bound, budget);
    ck_assert_int_eq(graph->is_out_of_core, is_out_of_core);

    bound = rig_used(rig) + triangles_bytes(rig->engine, graph, &(struct triangle_query){0});
    ck_assert_uint_le(bound, budget);
    check_total(rig, graph, &oracle);
    check_scores(rig, graph, false);
    check_scores(rig, graph, true);
    ck_assert(indexes_hold_host_memory(&graph->indexes));
    graph_close(rig, graph);
    oracle_free(&oracle);
    sample_free(&sample);
    site_close(&site);
}

START_TEST(a_graph_that_never_fits_is_out_of_core)
{
    check_jobs(BUDGET, large_sample(_i), true);
}
END_TEST

START_TEST(hubs_need_not_fit_a_block)
{
    enum { HUBS = 8, SPOKES = 14000 };
    struct sample sample = sample_new(SPOKES, "hubs joined to all");
    for (uint32_t hub = 0; hub < HUBS; hub++)
        for (uint32_t vertex = 0; vertex < SPOKES; vertex++)
            sample_add(&sample, hub * 1000, vertex);
    check_jobs(BUDGET, sample, true);
}
END_TEST

START_TEST(a_graph_that_fits_only_by_itself_is_resident)
{
    check_jobs(BUDGET, middling_sample(), false);
}
END_TEST

/* Its lists are smaller than the middling sample's, but its scores take more room than they do. */
START_TEST(a_sparse_graph_leaves_room_for_its_scores)
{
    struct site site;
    site_open(&site, 0, BUDGET);
    struct sample sample = sample_ring(26000, 1);
    struct graph *graph = graph_of(&site.rig, &sample);
    check_scores(&site.rig, graph, false);
    graph_close(&site.rig, graph);
    sample_free(&sample);
    site_close(&site);
}
END_TEST

START_TEST(a_graph_of_repeats_is_resident)
{
    struct site site;
    site_open(&site, 0, BUDGET);
    struct sample sample = sample_uniform(60, 150000, 4);
    struct oracle oracle = oracle_of(&sample);
    struct graph *graph = build_checked(&site.rig, &sample, &oracle);
    ck_assert(!graph->is_out_of_core);
    check_queries(&site.rig, graph, &oracle, STRATEGIES);
    ck_assert_uint_eq(budget_used(&site.host), 0);
    graph_close(&site.rig, graph);
    oracle_free(&oracle);
    sample_free(&sample);
    site_close(&site);
}
END_TEST

START_TEST(generated_graphs_are_the_same_under_any_budget)
{
    const struct generator generator = {_i ? GENERATOR_RGG : GENERATOR_KRON, 13, _i ? 26 : 16};
    struct sample sample = sample_generated(&generator);
    struct oracle oracle = oracle_of(&sample);
    bool was_out_of_core = false, was_resident = false;
    /* From out-of-core to roomy, with no budget between at which it is refused. */
    for (uint64_t budget = BUDGET; budget <= 16 * BUDGET;
         budget = test_engine_is_slow() ? budget * 16 : budget * 5 / 4) {
        struct site site;
        struct error err;
        site_open(&site, 0, budget);
        ck_assert_uint_le(site.rig.ops->generate_bytes(site.rig.engine, &generator), budget);
        struct graph *graph = site.rig.ops->generate(site.rig.stream, &generator, &err);
        ck_assert_msg(graph, "%s", err.message);
        check_facts(graph, &oracle);
        check_total(&site.rig, graph, &oracle);
        check_scores(&site.rig, graph, false);
        was_out_of_core |= graph->is_out_of_core;
        was_resident |= !graph->is_out_of_core && !indexes_hold_host_memory(&graph->indexes);
        graph_close(&site.rig, graph);
        site_close(&site);
    }
    ck_assert(was_out_of_core && was_resident);
    oracle_free(&oracle);
    sample_free(&sample);
}
END_TEST

START_TEST(saving_and_restoring_copy_nothing)
{
    struct site site;
    struct error err;
    site_open(&site, 0, BUDGET);
    struct sample sample = large_sample(false);
    struct graph *graph = graph_of(&site.rig, &sample);
    uint64_t edges = graph->edges, used = budget_used(&site.host);
    struct graph_image *image = site.rig.ops->to_image(site.rig.stream, graph, &site.host, &err);
    ck_assert_uint_eq(budget_used(&site.host), used);
    graph_close(&site.rig, graph);
    ck_assert_uint_eq(site.rig.ops->from_image_bytes(site.rig.engine, image), 0);
    graph = site.rig.ops->from_image(site.rig.stream, image, &err);
    graph_image_free(image);
    ck_assert(graph->is_out_of_core && graph->edges == edges);
    ck_assert_uint_eq(budget_used(&site.host), used);
    graph_close(&site.rig, graph);
    sample_free(&sample);
    site_close(&site);
}
END_TEST

START_TEST(a_refusal_gives_a_budget_that_is_enough)
{
    struct site site;
    struct error err;
    struct rig *rig = &site.rig;
    const struct triangle_query table = {.per = PER_VERTEX};
    site_open(&site, 0, BUDGET);
    struct sample sample = large_sample(false);
    struct graph *graph = graph_of(rig, &sample);
    ck_assert(!compute_job(rig->stream, JOB_rank_tree, graph, &(struct tree_job){0}, &err));
    ck_assert_uint_eq(err.needed,
                      bytes_of_job(rig->engine, JOB_rank_tree, graph, &(struct tree_job){0}));
    ck_assert(!compute_job(rig->stream, JOB_rank_list, graph, &(struct list_job){0}, &err));
    ck_assert_uint_gt(err.needed, BUDGET);
    ck_assert(!rig->ops->update(rig->stream, graph, &(struct update_job){0}, &err));
    ck_assert_uint_gt(err.needed, BUDGET);
    ck_assert_ptr_null(triangles_prepare(rig->stream, graph, &table, &err));
    ck_assert_int_eq(err.kind, ERR_OUT_OF_MEMORY);
    ck_assert_uint_eq(err.needed, triangles_bytes(rig->engine, graph, &table));
    graph_close(rig, graph);
    site_close(&site);

    uint64_t budget = err.needed;
    site_open(&site, 0, budget);
    graph = graph_of(rig, &sample);
    uint64_t needed = rig_used(rig) + triangles_bytes(rig->engine, graph, &table);
    ck_assert(!graph->is_out_of_core && needed <= budget && needed > budget / 2);
    graph_close(rig, graph);
    sample_free(&sample);
    site_close(&site);
}
END_TEST

static bool try_everything(struct site *site, const struct sample *sample,
                           const struct oracle *oracle, struct error *err)
{
    struct rig *rig = &site->rig;
    struct graph *graph = try_build(rig->stream, sample, err);
    if (!graph)
        return false;
    struct scoring scoring = scoring_open(rig, graph, false);
    bool ok = try_query(rig->stream, graph, oracle, (struct triangle_query){0}, WHOLE_TABLE, err) &&
              try_scores(rig, &scoring, err);
    scoring_close(&scoring);
    graph_close(rig, graph);
    return ok;
}

START_TEST(a_short_host_budget_fails_cleanly)
{
    struct site site;
    struct error err;
    site_open(&site, 0, BUDGET);
    struct sample sample = _i ? middling_sample() : large_sample(false);
    struct oracle oracle = oracle_of(&sample);
    int refusals = 0;
    site.host.limit = graph_image_bytes(sample.vertices, 2 * sample.count);
    for (; !try_everything(&site, &sample, &oracle, &err); refusals++) {
        ck_assert_msg(err.setting == site.host.setting && err.needed, "%s", err.message);
        ck_assert_uint_eq(budget_used(&site.host), 0);
        ck_assert_uint_eq(rig_used(&site.rig), site.rig.idle_bytes);
        site.host.limit += site.host.limit / (test_engine_is_slow() ? 1 : 8);
    }
    ck_assert_int_gt(refusals, 0);
    oracle_free(&oracle);
    sample_free(&sample);
    site_close(&site);
}
END_TEST

START_TEST(stopped_jobs_leave_nothing)
{
    struct site site;
    struct error err;
    struct rig *rig = &site.rig;
    site_open(&site, 0, BUDGET);
    struct sample sample = large_sample(false);
    struct graph *graph = graph_of(rig, &sample);
    struct scoring scoring = scoring_open(rig, graph, false);
    struct triangle_run *run =
        triangles_prepare(rig->stream, graph, &(struct triangle_query){0}, &err);
    ck_assert_msg(run, "%s", err.message);
    control_stop(&rig->control, ERR_CANCELLED);
    ck_assert(!try_units(rig->stream, run, 0, run->units, &err) && err.kind == ERR_CANCELLED);
    triangles_free(rig->stream, run);
    err.kind = ERR_NONE;
    ck_assert(!try_scores(rig, &scoring, &err) && err.kind == ERR_CANCELLED);
    err.kind = ERR_NONE;
    ck_assert(!try_build(rig->stream, &sample, &err) && err.kind == ERR_CANCELLED);
    scoring_close(&scoring);
    graph_close(rig, graph);
    sample_free(&sample);
    site_close(&site);
}
END_TEST

static bool score_a_share(struct rig *rig, struct partition partition, void *scorings,
                          struct error *err)
{
    struct scoring *scoring = (struct scoring *)scorings + partition.rank;
    scoring->query.partition = partition;
    return try_scores(rig, scoring, err);
}

START_TEST(ranks_share_out_of_core_jobs)
{
    struct site sites[2];
    struct scoring scorings[2];
    struct party party = {.ranks = 2, .rigs = {&sites[0].rig, &sites[1].rig}};
    struct sample sample = large_sample(false);
    struct oracle oracle = oracle_of(&sample);
    uint64_t fingerprints[2], triangles = 0;
    for (uint64_t rank = 0; rank < 2; rank++) {
        struct error err;
        struct rig *rig = party.rigs[rank];
        site_open(&sites[rank], 0, BUDGET);
        scorings[rank] = scoring_open(rig, graph_of(rig, &sample), false);
        struct triangle_run *run =
            triangles_prepare(rig->stream, scorings[rank].graph,
                              &(struct triangle_query){.is_distributed = true}, &err);
        ck_assert(run && run->units >= 2);
        ck_assert(
            try_units(rig->stream, run, run->units * rank / 2, run->units * (rank + 1) / 2, &err));
        fingerprints[rank] = run->base.fingerprint;
        triangles += run->triangles;
        triangles_free(rig->stream, run);
    }
    ck_assert(fingerprints[0] && fingerprints[0] == fingerprints[1]);
    ck_assert_uint_eq(triangles, oracle.triangles);
    ck_assert_msg(party_run(&party, score_a_share, scorings), "%s", party.errors[0].message);
    ck_assert_uint_ge(party.calls, ITERATIONS);
    for (int rank = 0; rank < 2; rank++) {
        graph_close(party.rigs[rank], scorings[rank].graph);
        scoring_close(&scorings[rank]);
        site_close(&sites[rank]);
    }
    oracle_free(&oracle);
    sample_free(&sample);
}
END_TEST

START_TEST(nothing_is_out_of_core_below_the_least_budget)
{
    struct rig rig;
    struct error err;
    struct budget host = {.limit = UINT64_MAX};
    const struct generator generator = {GENERATOR_KRON, 24, 16};
    ck_assert(rig_open_within(&rig, 0, LEAST_OUT_OF_CORE_BYTES - _i));
    rig.ops = residency_wrap(rig.engine, &host, &err)->ops;
    ck_assert_int_eq(rig.ops->generate_bytes(rig.engine, &generator) > LEAST_OUT_OF_CORE_BYTES, _i);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_graph_that_never_fits_is_out_of_core, 0, 2);
    tcase_add_test(tests, hubs_need_not_fit_a_block);
    tcase_add_test(tests, a_graph_that_fits_only_by_itself_is_resident);
    tcase_add_test(tests, a_sparse_graph_leaves_room_for_its_scores);
    tcase_add_test(tests, a_graph_of_repeats_is_resident);
    tcase_add_loop_test(tests, generated_graphs_are_the_same_under_any_budget, 0, 2);
    tcase_add_test(tests, saving_and_restoring_copy_nothing);
    tcase_add_test(tests, a_refusal_gives_a_budget_that_is_enough);
    tcase_add_loop_test(tests, a_short_host_budget_fails_cleanly, 0, 2);
    tcase_add_test(tests, stopped_jobs_leave_nothing);
    tcase_add_test(tests, ranks_share_out_of_core_jobs);
    tcase_add_loop_test(tests, nothing_is_out_of_core_below_the_least_budget, 0, 2);
}
