/* Matches whose pieces are dealt to several engines and split among them, in a seeded order. */
#include "query/decompose/decomposition.h"
#include "tests/unit/engine/match_oracle.h"
#include "tests/unit/engine/party.h"
#include "tests/unit/engine/random_pattern.h"
#include "tests/unit/engine/summation_oracle.h"
#include "tests/unit/engine/trial.h"
#include "tests/unit/engine/version.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WAITING = 16, ALL_SUMS = (1 << FORMULA_SUMS) - 1 };

/* One graph, with a copy on each rank. */
struct copies {
    uint32_t ranks;
    struct subject subjects[MOST_RANKS];
    uint64_t state, splits;
};

struct shared_match {
    struct copies *copies;
    const struct match_plan *plan;
    struct match_run *runs[MOST_RANKS];
    struct job_piece waiting[MOST_WAITING];
    uint32_t waiting_count, splits_left;
    struct match_run total;
    const struct counted_pattern *counted; /* If it is to be decomposed. */

    /* For a listing. */
    const struct pattern *pattern;
    struct match_rows rows;
    uint64_t *hashes, hash_count, most_hashes;
};

/* Takes the sample over. */
static struct copies copies_open(const struct party *party, struct sample sample, uint32_t labels,
                                 uint64_t seed)
{
    struct copies copies = {party->ranks, .state = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15)};
    for (uint32_t rank = 0; rank < party->ranks; rank++) {
        struct sample copy = sample_new(sample.vertices, "%s", sample.name);
        copy.directed = sample.directed;
        for (size_t i = 0; i < sample.count; i++)
            sample_add(&copy, sample.edges[i].source, sample.edges[i].target);
        copies.subjects[rank] = subject_open(party->rigs[rank], copy);
        if (labels)
            subject_label(&copies.subjects[rank], labels, seed);
    }
    sample_free(&sample);
    return copies;
}

static void copies_close(struct copies *copies)
{
    for (uint32_t rank = 0; rank < copies->ranks; rank++)
        subject_close(&copies->subjects[rank]);
}

/* Ranks differ in their spare memory, which must not change what a piece means. */
static struct match_query shared_query(const struct subject *subject, const struct match_plan *plan,
                                       uint32_t rank)
{
    struct match_query query = query_of(subject, plan, rank % 2 ? 0 : ample_bytes());
    query.is_distributed = true;
    return query;
}

static void collect_rows(struct shared_match *match)
{
    const struct subject *subject = &match->copies->subjects[0];
    for (; match->rows.count; match->rows.count--) {
        const uint32_t *row =
            match->rows.vertices + (match->rows.count - 1) * match->pattern->vertices;
        if (!is_embedding(match->pattern, &subject->dense, subject->labels.of_vertex, row))
            ck_abort_msg("%s: a row is no match", shape_text(match->pattern).text);
        if (match->hash_count == match->most_hashes)
            ck_abort_msg("%s: too many rows", shape_text(match->pattern).text);
        match->hashes[match->hash_count++] = subgraph_hash(match->pattern, row);
    }
}

/* The plan depends on the spare memory, so the server gives all ranks the same. */
static void ask_to_decompose(struct match_query *query, const struct counted_pattern *counted)
{
    query->counted = counted;
    query->counted_count = 1;
    query->decomposing = IF_POSSIBLE;
    query->spare_bytes = 1 << 20;
}

/* An idle rank takes any waiting piece. A busy one splits, or runs a slice. */
static bool try_move(struct shared_match *match, uint32_t rank, struct error *err)
{
    const struct rig *rig = match->copies->subjects[rank].rig;
    struct match_run *run = match->runs[rank];
    uint64_t *state = &match->copies->state;
    if (run->base.finished) {
        if (match->waiting_count == 0)
            return true;
        struct job_piece *slot = &match->waiting[random_below(state, match->waiting_count)];
        struct job_piece piece = *slot;
        *slot = match->waiting[--match->waiting_count];
        return match_take(rig->stream, run, &piece, err);
    }
    if (match->splits_left && match->waiting_count < MOST_WAITING && random_below(state, 2)) {
        struct job_piece *piece =
            memset(&match->waiting[match->waiting_count], 0xee, sizeof *piece);
        if (!match_split(rig->stream, run, piece, err))
            return false;
        match->waiting_count += piece->parts != 0;
        match->splits_left -= piece->parts != 0;
        match->copies->splits += piece->parts != 0;
        return true;
    }
    if (!try_slice(rig->stream, run, match->pattern ? &match->rows : NULL, err))
        return false;
    collect_rows(match);
    return true;
}

static bool has_work(const struct shared_match *match)
{
    for (uint32_t rank = 0; rank < match->copies->ranks; rank++)
        if (!match->runs[rank]->base.finished)
            return true;
    return match->waiting_count > 0;
}

static void add_decomposed(struct shared_match *match)
{
    const struct decomposition *decomposition = match->runs[0]->decomposition;
    for (uint32_t rank = 0; rank < match->copies->ranks; rank++)
        for (int i = 0; i < MAX_TOTALS; i++)
            match->total.totals[i] += match->runs[rank]->totals[i];
    ck_assert_msg(decomposition, "%s was searched for", shape_text(&match->counted->pattern).text);
    ck_assert(decomposition_result(decomposition, match->total.totals, 0, &match->total.subgraphs));
}

static bool try_shared(struct shared_match *match, struct error *err)
{
    struct copies *copies = match->copies;
    struct match_query queries[MOST_RANKS];
    bool ok = true;
    for (uint32_t rank = 0; ok && rank < copies->ranks; rank++) {
        const struct subject *subject = &copies->subjects[rank];
        queries[rank] = shared_query(subject, match->plan, rank);
        if (match->counted)
            ask_to_decompose(&queries[rank], match->counted);
        struct match_run *run = match->runs[rank] =
            match_prepare(subject->rig->stream, subject->graph, &queries[rank], err);
        ok = run != NULL;
        if (run &&
            (!run->base.finished || run->base.fingerprint != match->runs[0]->base.fingerprint))
            ck_abort_msg("rank %u starts with work, or with another fingerprint", rank);
    }
    uint32_t parts = 1 + random_below(&copies->state, test_engine_is_slow() ? 3 : 7);
    for (uint32_t part = 0; part < parts; part++)
        match->waiting[match->waiting_count++] = (struct job_piece){part, .parts = parts};
    match->splits_left = test_engine_is_slow() ? 8 : 150;
    while (ok && has_work(match))
        ok = try_move(match, random_below(&copies->state, copies->ranks), err);

    if (ok && match->counted)
        add_decomposed(match);
    for (uint32_t rank = 0; rank < copies->ranks && match->runs[rank]; rank++) {
        const struct rig *rig = copies->subjects[rank].rig;
        count_add(&match->total.subgraphs, &match->runs[rank]->subgraphs);
        for (int sum = 0; sum < FORMULA_SUMS; sum++)
            count_add(&match->total.sums[sum], &match->runs[rank]->sums[sum]);
        match_free(rig->stream, match->runs[rank]);
    }
    return ok;
}

static bool try_shared_count(struct copies *copies, const struct pattern *pattern, enum way way,
                             struct count expected, struct error *err)
{
    struct match_plan plan = plan_of(&copies->subjects[0], pattern, way);
    struct counted_pattern counted = {*pattern, NO_SUCH_VERTEX};
    struct shared_match match = {copies, &plan,
                                 .counted = way == BY_DECOMPOSITION ? &counted : NULL};
    if (!try_shared(&match, err))
        return false;
    struct count got = match.total.subgraphs;
    if ((plan.formula && !formula_evaluate(plan.formula, match.total.sums, &got)) ||
        memcmp(&got, &expected, sizeof got) != 0)
        ck_abort_msg("%s in %s, by %s: %s, not %s", shape_text(pattern).text,
                     copies->subjects[0].name,
                     plan.formula    ? "formula"
                     : match.counted ? "decomposition"
                                     : "search",
                     count_text(got).text, count_text(expected).text);
    return true;
}

static void check_shared_count(struct copies *copies, const struct pattern *pattern, enum way way,
                               struct count expected)
{
    struct error err = {0};
    if (!try_shared_count(copies, pattern, way, expected, &err))
        ck_abort_msg("%s: %s", shape_text(pattern).text, err.message);
}

static int compare_hashes(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* A small buffer ends slices early on any engine, and so leaves work to split. */
static void check_shared_listing(struct copies *copies, const struct pattern *pattern,
                                 uint64_t subgraphs)
{
    struct match_plan plan = plan_of(&copies->subjects[0], pattern, BY_LISTING);
    uint64_t capacity = 1 + subgraphs / (test_engine_is_slow() ? 8 : 60);
    struct shared_match match = {
        copies,
        &plan,
        .pattern = pattern,
        .rows = {output_array(capacity * pattern->vertices, sizeof(uint32_t)), 0, capacity,
                 pattern->vertices},
        .hashes = output_array(subgraphs, sizeof(uint64_t)),
        .most_hashes = subgraphs,
    };
    struct error err = {0};
    ck_assert_msg(try_shared(&match, &err), "%s: %s", shape_text(pattern).text, err.message);
    ck_assert_msg(match.hash_count == subgraphs, "%s: %" PRIu64 " rows, not %" PRIu64,
                  shape_text(pattern).text, match.hash_count, subgraphs);
    qsort(match.hashes, subgraphs, sizeof *match.hashes, compare_hashes);
    for (uint64_t i = 1; i < subgraphs; i++)
        if (match.hashes[i - 1] == match.hashes[i])
            ck_abort_msg("%s: a subgraph came twice", shape_text(pattern).text);
    free(match.hashes);
    free(match.rows.vertices);
}

static void check_random_patterns(const struct party *party, int features, uint64_t seed)
{
    enum { MOST_SUBGRAPHS = 3000 };
    struct sample sample = untidy(sample_skewed(12, 60, seed), features & ARCS, seed);
    struct copies copies = copies_open(party, sample, features & LABELS ? 2 : 0, seed);
    for (int patterns = test_engine_is_slow() ? 2 : 10; patterns;) {
        int size = 3 + random_below(&copies.state, MOST_RANDOM_VERTICES - 2);
        struct pattern pattern = random_pattern(&copies.subjects[0], size, features, &copies.state);
        uint64_t subgraphs = expected_subgraphs(&copies.subjects[0], &pattern);
        if (subgraphs > MOST_SUBGRAPHS)
            continue;
        check_shared_count(&copies, &pattern, BY_SEARCH, count_of(subgraphs));
        check_shared_listing(&copies, &pattern, subgraphs);
        patterns--;
    }
    copies_close(&copies);
}

START_TEST(searches_with_labels_arcs_pins_and_induced)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct party party = party_open(&rig, _i, 3);
    for (int features = 0; features < FEATURE_SETS; features++)
        if (takes_turn(_i, features))
            check_random_patterns(&party, features, _i * FEATURE_SETS + features);
    party_close(&party);
    rig_close(&rig);
}
END_TEST

/* On ranks these filter first, and a piece carries the weight of its path. */
START_TEST(large_labelled_searches_follow_a_second_plan)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct party party = party_open(&rig, _i, 3);
    struct copies copies = copies_open(&party, sample_uniform(28, 150, _i), 6, _i);
    for (int left = test_engine_is_slow() ? 2 : 8; left; left--) {
        struct pattern pattern =
            random_sparse_pattern(&copies.subjects[0], 9, LABELS, &copies.state);
        check_shared_count(&copies, &pattern, BY_SEARCH,
                           count_of(expected_subgraphs(&copies.subjects[0], &pattern)));
    }
    copies_close(&copies);
    party_close(&party);
    rig_close(&rig);
}
END_TEST

/* After an update, a pinned search goes by the indexes that it finds. Only rank 0 has any. */
START_TEST(cached_indexes_do_not_change_what_a_piece_means)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct party party = party_open(&rig, _i, 2);
    struct copies copies = {party.ranks, .state = 1};
    uint32_t pin = 0;
    for (uint32_t rank = 0; rank < party.ranks; rank++) {
        struct version version = version_reach(party.rigs[rank], sample_skewed(20, 130, 7), 7);
        copies.subjects[rank] = (struct subject){"an updated graph", party.rigs[rank],
                                                 version.graph, .dense = dense_of(&version.model)};
        pin = version.model.edges[version.model.count / 2].source;
        sample_free(&version.model);
    }
    struct pattern cycle = shape_cycle(4), pinned = shape_pinned(cycle, 0, pin);
    count_subgraphs(&copies.subjects[0], &cycle, BY_SEARCH, 0);
    uint64_t subgraphs = expected_subgraphs(&copies.subjects[0], &pinned);
    ck_assert_uint_gt(subgraphs, 0);
    check_shared_listing(&copies, &pinned, subgraphs);
    copies_close(&copies);
    party_close(&party);
    rig_close(&rig);
}
END_TEST

/* Those of one vertex, and those without edges, leave a search no level to divide. */
START_TEST(every_small_shape_by_formula_and_by_search)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct party party = party_open(&rig, _i, 2);
    struct copies copies = copies_open(&party, sample_skewed(18, 110, 6), 0, _i);
    struct pattern shapes[SMALL_SHAPES + 1] = {[SMALL_SHAPES] = shape_empty(3)};
    small_shapes(shapes);
    for (int i = 0; i < 2 * (SMALL_SHAPES + 1); i++) {
        struct pattern pattern = i % 2 ? shape_induced(shapes[i / 2]) : shapes[i / 2];
        if (!takes_turn(_i, i))
            continue;
        struct count expected = count_of(expected_subgraphs(&copies.subjects[0], &pattern));
        if (plan_of(&copies.subjects[0], &pattern, BY_ANY_MEANS).formula)
            check_shared_count(&copies, &pattern, BY_ANY_MEANS, expected);
        if (!test_engine_is_slow() || pattern.vertices < SMALL_SHAPE_VERTICES)
            check_shared_count(&copies, &pattern, BY_SEARCH, expected);
    }
    copies_close(&copies);
    party_close(&party);
    rig_close(&rig);
}
END_TEST

static void check_shared_summation(struct copies *copies, struct summation_query summation)
{
    struct match_plan plan = summation_plan(&copies->subjects[0], summation);
    struct shared_match match = {copies, .plan = &plan};
    struct error err = {0};
    ck_assert_msg(try_shared(&match, &err), "%s", err.message);
    struct count expected[FORMULA_SUMS];
    brute_summation(&copies->subjects[0].dense, summation, expected);
    for (int sum = 0; sum < FORMULA_SUMS; sum++)
        if ((summation.sums >> sum & 1) &&
            memcmp(&match.total.sums[sum], &expected[sum], sizeof *expected) != 0)
            ck_abort_msg("%s: sum %d of 0x%x is %s, not %s", copies->subjects[0].name, sum,
                         summation.sums, count_text(match.total.sums[sum]).text,
                         count_text(expected[sum]).text);
}

START_TEST(each_sum_is_counted_once)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct party party = party_open(&rig, _i, 3);
    struct sample samples[] = {
        sample_skewed(80, 500, 4), sample_uniform(24, 300, 5),   sample_book(60, 20),
        sample_new(9, "no edges"), sample_new(0, "no vertices"),
    };
    for (int i = 0; i < (int)(sizeof samples / sizeof *samples); i++) {
        struct copies copies = copies_open(&party, samples[i], 0, _i);
        if (takes_turn(_i, i))
            check_shared_summation(&copies, (struct summation_query){ALL_SUMS, 4 + i});
        for (int sum = 0; i == 0 && sum < FORMULA_SUMS; sum++)
            if (takes_turn(_i, sum))
                check_shared_summation(&copies, (struct summation_query){1U << sum, 4});
        copies_close(&copies);
    }
    party_close(&party);
    rig_close(&rig);
}
END_TEST

/* Long enough for many slices, so that splits reach below the roots. */
START_TEST(deep_work_is_split_without_loss)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct party party = party_open(&rig, _i, 3);
    uint32_t vertices = test_engine_is_slow() ? 12 : rig_is_card(&rig) ? 56 : 19;
    struct copies copies = copies_open(&party, sample_clique(vertices), 0, _i);
    for (int size = 4; size <= 9; size++) {
        struct pattern clique = shape_clique(size);
        struct count cliques = {0};
        count_add_choices(&cliques, 1, vertices, size);
        check_shared_count(&copies, &clique, BY_ANY_MEANS, cliques);
    }
    /* A pin's six companions can be put round the cycle in 6! / 2 ways. */
    struct pattern cycle = shape_pinned(shape_cycle(7), 0, 3);
    struct count cycles = {0};
    count_add_choices(&cycles, 360, vertices - 1, 6);
    check_shared_count(&copies, &cycle, BY_SEARCH, cycles);
    copies_close(&copies);

    copies = copies_open(&party, sample_uniform(test_engine_is_slow() ? 20 : 32, 900, 5), 0, _i);
    for (uint32_t size = 5; size <= 8; size++)
        check_shared_summation(&copies, (struct summation_query){1 << SUM_CLIQUES, size});
    copies_close(&copies);
    party_close(&party);
    rig_close(&rig);
}
END_TEST

START_TEST(cliques_with_roles_are_split_without_loss)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct party party = party_open(&rig, _i, 3);
    struct copies copies = copies_open(&party, untidy(sample_uniform(17, 500, 5), true, 5), 2, _i);
    for (int size = 3; size <= 6; size++) {
        if (size > 3 && !takes_turn(_i, size + 1))
            continue;
        struct pattern clique = shape_clique(size);
        clique.labels[0] = 0;
        shape_add_arc(&clique, 1, 2);
        uint64_t expected = expected_subgraphs(&copies.subjects[0], &clique);
        ck_assert_uint_gt(expected, 0);
        check_shared_count(&copies, &clique, BY_ANY_MEANS, count_of(expected));
    }
    copies_close(&copies);
    party_close(&party);
    rig_close(&rig);
}
END_TEST

START_TEST(decompositions_are_split_without_loss)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct party party = party_open(&rig, _i, 3);
    uint32_t vertices = test_engine_is_slow() ? 14 : 22;
    struct sample sample = untidy(sample_skewed(vertices, 8 * vertices, 3), true, 3);
    struct copies copies = copies_open(&party, sample, 2, _i);
    for (int features = 0; features < FEATURE_SETS; features++) {
        if (!takes_turn(_i, features))
            continue;
        struct pattern pattern =
            random_pattern(&copies.subjects[0], 4 + features % 2, features, &copies.state);
        check_shared_count(&copies, &pattern, BY_DECOMPOSITION,
                           count_of(expected_subgraphs(&copies.subjects[0], &pattern)));
    }
    ck_assert_uint_gt(copies.splits, 0);
    copies_close(&copies);
    party_close(&party);
    rig_close(&rig);
}
END_TEST

/* A clique with a pin is its own only term, so every split divides the tasks of a core. */
START_TEST(a_core_is_split_without_loss)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct party party = party_open(&rig, _i, 3);
    uint32_t vertices = test_engine_is_slow() ? 12 : 24;
    struct copies copies = copies_open(&party, sample_clique(vertices), 0, _i);
    struct pattern clique = shape_pinned(shape_clique(5), 0, 3);
    struct count cliques = {0};
    count_add_choices(&cliques, 1, vertices - 1, 4);
    for (int round = 0; round < 8 && copies.splits < 3; round++)
        check_shared_count(&copies, &clique, BY_DECOMPOSITION, cliques);
    ck_assert_uint_gt(copies.splits, 0);
    copies_close(&copies);
    party_close(&party);
    rig_close(&rig);
}
END_TEST

/* Runs a few slices and splits after each. Returns how many pieces that gave. */
static int count_splits(const struct rig *rig, struct match_run *run, int wanted)
{
    enum { SLICES_PER_SPLIT = 200 };
    int splits = 0;
    for (int i = 0; i < wanted * SLICES_PER_SPLIT && splits < wanted && !run->base.finished; i++) {
        struct error err = {0};
        struct job_piece piece = {0};
        if (!try_slice(rig->stream, run, NULL, &err) ||
            (!run->base.finished && !match_split(rig->stream, run, &piece, &err)))
            ck_abort_msg("%s", err.message);
        splits += piece.parts != 0;
    }
    return splits;
}

/* The jobs would take years. There are more parts than roots, so no piece has roots to spare. */
START_TEST(the_work_under_one_root_can_be_split)
{
    enum { VERTICES = 100, PARTS = 128, SPLITS = 12 };
    struct rig rig;
    rig_open(&rig, _i);
    struct subject subject = subject_open(&rig, sample_cocktail_party(VERTICES / 2));
    const struct pattern patterns[] = {shape_clique(24), shape_pinned(shape_path(14), 0, 7)};
    for (int i = 0; i < 2; i++) {
        struct match_plan plan = plan_of(&subject, &patterns[i], BY_ANY_MEANS);
        struct match_query query = shared_query(&subject, &plan, 0);
        int splits = 0;
        for (uint32_t part = 0; part < PARTS && splits < SPLITS; part++) {
            struct error err = {0};
            struct match_run *run = start_match(&subject, &query);
            struct job_piece piece = {part, .parts = PARTS};
            ck_assert_msg(match_take(rig.stream, run, &piece, &err), "%s", err.message);
            splits = count_splits(&rig, run, SPLITS);
            ck_assert_msg(run->base.finished || splits == SPLITS, "%s gave only %d pieces",
                          shape_text(&patterns[i]).text, splits);
            match_free(rig.stream, run);
        }
        ck_assert_int_eq(splits, SPLITS);
    }
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

static uint64_t fingerprint_of(struct rig *rig, uint32_t vertices, struct pattern pattern,
                               enum way way)
{
    struct subject subject = subject_open(rig, sample_wheel(vertices, 3));
    struct match_plan plan = plan_of(&subject, &pattern, way);
    struct match_query query = shared_query(&subject, &plan, 0);
    struct match_run *run = start_match(&subject, &query);
    uint64_t fingerprint = run->base.fingerprint;
    match_free(rig->stream, run);
    subject_close(&subject);
    return fingerprint;
}

START_TEST(other_pieces_have_another_fingerprint)
{
    struct rig rig;
    rig_open(&rig, _i);
    for (enum way way = BY_ANY_MEANS; way <= BY_SEARCH; way++) {
        uint64_t fingerprint = fingerprint_of(&rig, 20, shape_clique(4), way);
        ck_assert_uint_ne(fingerprint, fingerprint_of(&rig, 21, shape_clique(4), way));
        ck_assert_uint_ne(fingerprint, fingerprint_of(&rig, 20, shape_cycle(4), way));
    }
    rig_close(&rig);
}
END_TEST

struct request {
    struct pattern pattern;
    enum way way;
    uint64_t subgraphs;
};

static uint64_t request_bytes(struct rig *rig, struct graph *graph, const void *input)
{
    const struct request *request = input;
    struct subject subject = {.rig = rig, .graph = graph};
    struct match_plan plan = plan_of(&subject, &request->pattern, request->way);
    struct match_query query = shared_query(&subject, &plan, 0);
    struct counted_pattern counted = {request->pattern, NO_SUCH_VERTEX};
    if (request->way == BY_DECOMPOSITION)
        ask_to_decompose(&query, &counted);
    return match_bytes(rig->engine, graph, &query);
}

/* The one rank takes back all that it splits off. */
static bool try_request(struct rig *rig, struct graph *graph, const void *input, struct error *err)
{
    const struct request *request = input;
    struct copies copies = {1, {{.rig = rig, .graph = graph}}, .state = 1};
    return try_shared_count(&copies, &request->pattern, request->way, count_of(request->subgraphs),
                            err);
}

START_TEST(a_rank_keeps_its_bound_and_fails_cleanly)
{
    struct sample sample = sample_skewed(25, 140, 8);
    struct dense dense = dense_of(&sample);
    struct request requests[] = {{shape_house(), .way = BY_ANY_MEANS},
                                 {shape_clique(5), .way = BY_ANY_MEANS},
                                 {shape_cycle(4), .way = BY_SEARCH},
                                 {shape_house(), .way = BY_DECOMPOSITION}};
    for (int i = 0; i < (int)(sizeof requests / sizeof *requests); i++) {
        requests[i].subgraphs = brute_subgraphs(&requests[i].pattern, &dense, NULL);
        struct trial trial = {sample.name,         &sample,     &requests[i],
                              request_bytes,       try_request, .with_stops = true,
                              .with_budgets = true};
        if (takes_turn(_i, i))
            check_trial(_i, &trial);
    }
    dense_free(&dense);
    sample_free(&sample);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, searches_with_labels_arcs_pins_and_induced);
    add_for_each_variant(tests, large_labelled_searches_follow_a_second_plan);
    add_for_each_variant(tests, cached_indexes_do_not_change_what_a_piece_means);
    add_for_each_variant(tests, every_small_shape_by_formula_and_by_search);
    add_for_each_variant(tests, each_sum_is_counted_once);
    add_for_each_variant(tests, deep_work_is_split_without_loss);
    add_for_each_variant(tests, cliques_with_roles_are_split_without_loss);
    add_for_each_variant(tests, decompositions_are_split_without_loss);
    add_for_each_variant(tests, a_core_is_split_without_loss);
    add_for_each_variant(tests, the_work_under_one_root_can_be_split);
    add_for_each_variant(tests, other_pieces_have_another_fingerprint);
    add_for_each_variant(tests, a_rank_keeps_its_bound_and_fails_cleanly);
}
