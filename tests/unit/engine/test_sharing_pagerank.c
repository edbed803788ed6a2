/* PageRank whose rows are divided among several engines. */
#include "tests/unit/engine/pagerank_oracle.h"
#include "tests/unit/engine/party.h"
#include "tests/unit/engine/subject.h"
#include "tests/unit/engine/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum option { PRECISE = 1, WEIGHTED = 2, SEEDED = 4, OPTION_SETS = 8 };

struct request {
    const struct sample *sample;
    int options, variant;
};

struct rank_job {
    struct pagerank_query query;
    struct graph *graphs[MOST_RANKS];
    struct pagerank_run ends[MOST_RANKS];
    struct pagerank_rows rows[MOST_RANKS];
};

/* The caller frees the weights. Some are 0, which makes more dead ends. */
static struct pagerank_query query_for(const struct graph *graph, int options)
{
    static const uint32_t seeds[] = {2, 0};
    static const double probabilities[] = {0.25, 0.75};
    struct pagerank_query query = {.damping = 0.6,
                                   .tolerance = 1e-3,
                                   .max_iterations = options & SEEDED ? 3 : 50,
                                   .double_precision = options & PRECISE};
    if (options & SEEDED && graph->vertices > seeds[0])
        query.personalization = query.start = (struct distribution){2, seeds, probabilities};
    if (options & WEIGHTED) {
        double *weights = output_array(graph->edges, sizeof *weights);
        uint64_t state = UINT64_C(0x9e3779b97f4a7c15);
        for (uint64_t i = 0; i < graph->edges; i++)
            weights[i] = (double)random_below(&state, 5);
        query.weights = weights;
    }
    return query;
}

static bool rank_share(struct rig *rig, struct partition partition, void *context,
                       struct error *err)
{
    struct rank_job *job = context;
    struct pagerank_query query = job->query;
    query.partition = partition;
    struct pagerank_run *run =
        pagerank_prepare(rig->stream, job->graphs[partition.rank], &query, err);
    if (!run)
        return false;
    bool ok = true;
    for (uint32_t slices = 1; ok && !run->base.finished; slices++) {
        ok = pagerank_run(rig->stream, run, err);
        if (ok && run->iterations != slices)
            ck_abort_msg("%u slices made %u iterations", slices, run->iterations);
    }
    ok = ok && pagerank_rows(rig->stream, run, &job->rows[partition.rank], err);
    job->ends[partition.rank] = *run;
    pagerank_free(rig->stream, run);
    return ok;
}

static void check_agreement(const struct party *party, const struct rank_job *job)
{
    const struct pagerank_rows *first = &job->rows[0];
    for (uint32_t rank = 1; rank < party->ranks; rank++) {
        const struct pagerank_run *end = &job->ends[rank];
        ck_assert_uint_eq(end->base.fingerprint, job->ends[0].base.fingerprint);
        ck_assert_uint_eq(end->iterations, job->ends[0].iterations);
        ck_assert(end->converged == job->ends[0].converged);
        ck_assert(end->residual == job->ends[0].residual);
        for (uint64_t i = 0; i < first->count; i++)
            if (job->rows[rank].vertices[i] != first->vertices[i] ||
                job->rows[rank].scores[i] != first->scores[i])
                ck_abort_msg("rank %u differs from rank 0 at vertex %u", rank, first->vertices[i]);
    }
}

/* The last rank supplies the edges, since rank 0 may have been stopped by now. */
static void check_scores(const struct party *party, const struct rank_job *job)
{
    const struct rig *rig = party->rigs[party->ranks - 1];
    const struct graph *graph = job->graphs[party->ranks - 1];
    const struct pagerank_run *end = &job->ends[0];
    const struct pagerank_rows *rows = &job->rows[0];
    struct error err = {0};
    struct edge *edges = output_array(graph->edges, sizeof *edges);
    ck_assert_msg(graph_edges(rig->stream, graph, edges, &err), "%s", err.message);
    struct iterated want = pagerank_iterate(graph, edges, &job->query, end->iterations);
    double error = job->query.double_precision ? 1e-9 : 1e-5;
    ck_assert_double_eq_tol(end->residual, want.residual, error);
    ck_assert(end->converged == (end->residual < job->query.tolerance));
    ck_assert(end->converged || end->iterations == job->query.max_iterations);
    ck_assert(want.earlier_residual >= job->query.tolerance - error);
    pagerank_check_scores("shared", rows, want.scores, error, 1e-30);
    free(want.scores);
    free(edges);
}

/* `graph` and the error are rank 0's. */
static bool try_shared(struct party *party, struct graph *graph, const struct request *request,
                       struct error *err)
{
    struct rank_job job = {.query = query_for(graph, request->options)};
    uint32_t ranks = party->ranks, vertices = graph->vertices;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        job.graphs[rank] = rank ? graph_of(party->rigs[rank], request->sample) : graph;
        job.rows[rank] =
            (struct pagerank_rows){0, vertices, output_array(vertices, sizeof(uint32_t)),
                                   output_array(vertices, sizeof(double))};
    }
    bool ok = party_run(party, rank_share, &job);
    *err = party->errors[0];
    if (ok)
        check_agreement(party, &job);
    if (ok && vertices)
        check_scores(party, &job);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        graph_close(party->rigs[rank], rank ? job.graphs[rank] : NULL);
        free(job.rows[rank].vertices);
        free(job.rows[rank].scores);
    }
    free((void *)job.query.weights);
    return ok;
}

START_TEST(all_ranks_end_with_the_right_scores)
{
    uint32_t scale = test_engine_is_slow() ? 1 : 40;
    struct sample samples[] = {
        untidy(sample_skewed(200 * scale, 1000 * scale, 1), true, 1),
        sample_skewed(150 * scale, 700 * scale, 2),
        /* Hubs with more arcs than a rank's share. */
        sample_star(700 * scale, 5),
        sample_bipartite(4, 500 * scale),
        sample_clique(3),
        sample_new(1, "one vertex"),
        sample_new(50, "no edges"),
        sample_new(0, "no vertices"),
    };
    struct rig rig;
    rig_open(&rig, _i);
    for (int i = 0; i < (int)(sizeof samples / sizeof *samples); i++) {
        for (int turn = 0; turn < (test_engine_is_slow() ? 1 : 2); turn++) {
            struct error err = {0};
            struct party party = party_open(&rig, _i, 2 + (_i + i + turn) % (MOST_RANKS - 1));
            struct request request = {&samples[i], (3 * _i + i + 7 * turn) % OPTION_SETS, _i};
            struct graph *graph = graph_of(&rig, &samples[i]);
            ck_assert_msg(try_shared(&party, graph, &request, &err), "%s: %s", samples[i].name,
                          err.message);
            graph_close(&rig, graph);
            party_close(&party);
        }
        sample_free(&samples[i]);
    }
    rig_close(&rig);
}
END_TEST

START_TEST(any_failed_exchange_fails_every_rank)
{
    struct rig rig;
    struct error err = {0};
    rig_open(&rig, _i);
    struct party party = party_open(&rig, _i, 2);
    struct sample sample = sample_skewed(60, 300, 3);
    struct request request = {&sample, SEEDED, _i};
    struct graph *graph = graph_of(&rig, &sample);
    ck_assert_msg(try_shared(&party, graph, &request, &err), "%s", err.message);
    ck_assert_uint_gt(party.calls, 0);
    for (party.failing_call = party.calls; party.failing_call > 0; party.failing_call--) {
        ck_assert(!try_shared(&party, graph, &request, &err));
        ck_assert_uint_eq(party.failures, party.ranks);
        ck_assert_str_eq(err.message, PEER_FAILED);
    }
    graph_close(&rig, graph);
    sample_free(&sample);
    party_close(&party);
    rig_close(&rig);
}
END_TEST

static uint64_t request_bytes(struct rig *rig, struct graph *graph, const void *input)
{
    const struct request *request = input;
    struct pagerank_query query = query_for(graph, request->options);
    query.partition = (struct partition){0, 2};
    uint64_t bytes = pagerank_bytes(rig->engine, graph, &query);
    free((void *)query.weights);
    return bytes;
}

/* Rank 0 is on trial, and the other has all that it needs. */
static bool try_request(struct rig *rig, struct graph *graph, const void *input, struct error *err)
{
    const struct request *request = input;
    struct party party = party_open(rig, request->variant, 2);
    bool ok = try_shared(&party, graph, request, err);
    party_close(&party);
    return ok;
}

START_TEST(a_rank_keeps_its_bound_and_fails_cleanly)
{
    struct sample sample = sample_skewed(150, 900, 4);
    struct request request = {&sample, SEEDED | _i, _i};
    struct trial trial = {sample.name,         &sample,     &request,
                          request_bytes,       try_request, .with_stops = true,
                          .with_budgets = true};
    check_trial(_i, &trial);
    sample_free(&sample);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, all_ranks_end_with_the_right_scores);
    add_for_each_variant(tests, any_failed_exchange_fails_every_rank);
    add_for_each_variant(tests, a_rank_keeps_its_bound_and_fails_cleanly);
}
