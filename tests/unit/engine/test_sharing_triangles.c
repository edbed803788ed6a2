/* Triangle counts whose units are dealt to several engines, in ranges of any size and order. */
#include "tests/unit/engine/party.h"
#include "tests/unit/engine/subject.h"
#include "tests/unit/engine/trial.h"

enum { RANGES = 9 };

struct count_job {
    const struct oracle *oracle;
    struct triangle_query query;
    uint64_t seed;
    struct graph *graphs[MOST_RANKS];
    struct triangle_run *runs[MOST_RANKS];
    uint64_t totals[MOST_RANKS]; /* Before the merge. */
};

/* All ranks draw the same ranges and owners. They go through them from the last to the first. */
static bool run_own_ranges(struct rig *rig, struct partition partition, struct triangle_run *run,
                           uint64_t seed, struct error *err)
{
    uint64_t state = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15), end = run->units;
    for (uint64_t left = RANGES; left > 0; left--) {
        uint64_t length = left == 1 ? end : random_below(&state, 2 + 2 * end / left);
        uint64_t begin = length < end ? end - length : 0;
        if (random_below(&state, partition.ranks) == partition.rank &&
            !try_units(rig->stream, run, begin, end, err))
            return false;
        end = begin;
    }
    return true;
}

static bool count_share(struct rig *rig, struct partition partition, void *context,
                        struct error *err)
{
    struct count_job *job = context;
    struct triangle_run *run = job->runs[partition.rank] =
        triangles_prepare(rig->stream, job->graphs[partition.rank], &job->query, err);
    if (!run || !run_own_ranges(rig, partition, run, job->seed, err))
        return false;
    job->totals[partition.rank] = run->triangles;
    return job->query.per == PER_GRAPH || triangles_merge(rig->stream, run, err);
}

/* The error is rank 0's. */
static bool try_shared(struct party *party, struct count_job *job, struct error *err)
{
    job->query.is_distributed = true;
    bool ok = party_run(party, count_share, job);
    *err = party->errors[0];
    if (ok) {
        uint64_t total = 0;
        for (uint32_t rank = 0; rank < party->ranks; rank++) {
            ck_assert_uint_eq(job->runs[rank]->base.fingerprint, job->runs[0]->base.fingerprint);
            ck_assert_uint_eq(job->runs[rank]->units, job->runs[0]->units);
            total += job->totals[rank];
        }
        job->runs[0]->triangles = total;
        ok = try_results(party->rigs[0]->stream, job->runs[0], job->oracle, WHOLE_TABLE, err);
    }
    for (uint32_t rank = 0; rank < party->ranks; rank++)
        if (job->runs[rank])
            triangles_free(party->rigs[rank]->stream, job->runs[rank]);
    return ok;
}

static void open_graphs(struct party *party, struct count_job *job, const struct sample *sample,
                        uint32_t first_rank)
{
    for (uint32_t rank = first_rank; rank < party->ranks; rank++)
        job->graphs[rank] = graph_of(party->rigs[rank], sample);
}

static void close_graphs(struct party *party, struct count_job *job, uint32_t first_rank)
{
    for (uint32_t rank = first_rank; rank < party->ranks; rank++)
        graph_close(party->rigs[rank], job->graphs[rank]);
}

/* Rank 0 starts with indexes that the others lack. */
static void check_shared_sample(struct party *party, struct sample sample, int first, int queries)
{
    struct oracle oracle = oracle_of(&sample);
    struct count_job job = {.oracle = &oracle};
    open_graphs(party, &job, &sample, 0);
    check_query(party->rigs[0], job.graphs[0], &oracle, nth_query(first + 2), WHOLE_TABLE);
    for (int i = 0; i < queries; i++) {
        struct error err = {0};
        job.query = nth_query((first + 7 * i) % ALL_QUERIES);
        job.seed = first + i;
        if (!try_shared(party, &job, &err))
            ck_abort_msg("%s: %s", label_of(&oracle, job.query).text, err.message);
    }
    close_graphs(party, &job, 0);
    oracle_free(&oracle);
    sample_free(&sample);
}

START_TEST(any_ranges_on_any_ranks_add_up)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct party party = party_open(&rig, _i, 3);
    uint32_t scale = test_engine_is_slow() ? 1 : rig_is_card(&rig) ? 100 : 5;
    struct sample samples[] = {
        sample_skewed(200 * scale, 2000 * scale, 1),
        untidy(sample_skewed(100 * scale, 900 * scale, 2), true, 2),
        shuffled(sample_ring(150 * scale, 4), 3),
        sample_book(300, 100),
        sample_new(0, "no vertices"),
        sample_new(9, "no edges"),
    };
    for (int i = 0; i < (int)(sizeof samples / sizeof *samples); i++)
        check_shared_sample(&party, samples[i], 5 * _i + i,
                            test_engine_is_slow() || i > 1 ? 6 : ALL_QUERIES);
    party_close(&party);
    rig_close(&rig);
}
END_TEST

/* Ranks exchange 32-bit items, so a vertex's count goes in parts, which must carry. */
START_TEST(large_counts_at_a_vertex_survive_the_merge)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct party party = party_open(&rig, _i, 2);
    struct sample sample = sample_wheel(test_engine_is_slow() ? 500 : 150000, 77);
    struct oracle oracle = oracle_of(&sample);
    struct count_job job = {&oracle, {.per = PER_VERTEX}, .seed = 1};
    struct error err = {0};
    open_graphs(&party, &job, &sample, 0);
    ck_assert_msg(try_shared(&party, &job, &err), "%s", err.message);
    close_graphs(&party, &job, 0);
    oracle_free(&oracle);
    sample_free(&sample);
    party_close(&party);
    rig_close(&rig);
}
END_TEST

static uint64_t fingerprint_of(struct rig *rig, struct sample sample, struct triangle_query query)
{
    struct error err = {0};
    struct graph *graph = graph_of(rig, &sample);
    query.is_distributed = true;
    struct triangle_run *run = triangles_prepare(rig->stream, graph, &query, &err);
    ck_assert_msg(run, "%s", err.message);
    uint64_t fingerprint = run->base.fingerprint;
    triangles_free(rig->stream, run);
    graph_close(rig, graph);
    sample_free(&sample);
    return fingerprint;
}

START_TEST(other_units_have_another_fingerprint)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct triangle_query query = {STRATEGY_ONE_PHASE, .orientation = ORIENT_ID};
    uint64_t fingerprint = fingerprint_of(&rig, sample_wheel(90, 40), query);
    ck_assert_uint_ne(fingerprint, fingerprint_of(&rig, sample_wheel(91, 40), query));
    query.orientation = ORIENT_DEGREE;
    ck_assert_uint_ne(fingerprint, fingerprint_of(&rig, sample_wheel(90, 40), query));
    rig_close(&rig);
}
END_TEST

START_TEST(a_failed_merge_fails_every_rank)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct party party = party_open(&rig, _i, 2);
    struct sample sample = sample_skewed(100, 700, 4);
    struct oracle oracle = oracle_of(&sample);
    struct count_job job = {.oracle = &oracle};
    open_graphs(&party, &job, &sample, 0);
    for (job.query.per = PER_VERTEX; job.query.per <= PER_EDGE; job.query.per++) {
        struct error err = {0};
        party.failing_call = 1;
        ck_assert(!try_shared(&party, &job, &err));
        ck_assert_uint_eq(party.failures, party.ranks);
        ck_assert_str_eq(err.message, PEER_FAILED);
        party.failing_call = 0;
        ck_assert_msg(try_shared(&party, &job, &err), "%s", err.message);
    }
    close_graphs(&party, &job, 0);
    oracle_free(&oracle);
    sample_free(&sample);
    party_close(&party);
    rig_close(&rig);
}
END_TEST

struct request {
    const struct sample *sample;
    const struct oracle *oracle;
    struct triangle_query query;
    int variant;
};

static uint64_t request_bytes(struct rig *rig, struct graph *graph, const void *input)
{
    const struct request *request = input;
    return triangles_bytes(rig->engine, graph, &request->query);
}

/* Rank 0 is on trial, and the other has all that it needs. */
static bool try_request(struct rig *rig, struct graph *graph, const void *input, struct error *err)
{
    const struct request *request = input;
    struct party party = party_open(rig, request->variant, 2);
    struct count_job job = {request->oracle, request->query, .graphs = {graph}};
    open_graphs(&party, &job, request->sample, 1);
    bool ok = try_shared(&party, &job, err);
    close_graphs(&party, &job, 1);
    party_close(&party);
    return ok;
}

START_TEST(a_rank_keeps_its_bound_and_fails_cleanly)
{
    struct sample sample = sample_skewed(150, 900, 5);
    struct oracle oracle = oracle_of(&sample);
    for (enum triangle_detail per = PER_VERTEX; per <= PER_EDGE; per++) {
        struct request request = {&sample, &oracle, {.per = per, .is_distributed = true}, _i};
        struct trial trial = {sample.name,         &sample,     &request,
                              request_bytes,       try_request, .with_stops = true,
                              .with_budgets = true};
        if (takes_turn(_i, (int)per))
            check_trial(_i, &trial);
    }
    oracle_free(&oracle);
    sample_free(&sample);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, any_ranges_on_any_ranks_add_up);
    add_for_each_variant(tests, large_counts_at_a_vertex_survive_the_merge);
    add_for_each_variant(tests, other_units_have_another_fingerprint);
    add_for_each_variant(tests, a_failed_merge_fails_every_rank);
    add_for_each_variant(tests, a_rank_keeps_its_bound_and_fails_cleanly);
}
