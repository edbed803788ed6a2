#include "tests/unit/engine/subject.h"

#include "tests/unit/engine/match_oracle.h"
#include "tests/unit/engine/summation_oracle.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DENSE_VERTICES = 2500 };

struct subject subject_open(struct rig *rig, struct sample sample)
{
    struct error err = {0};
    struct subject subject = {.rig = rig, .graph = try_build(rig->stream, &sample, &err)};
    ck_assert_msg(subject.graph, "%s: %s", sample.name, err.message);
    memcpy(subject.name, sample.name, sizeof subject.name);
    if (sample.vertices <= MOST_DENSE_VERTICES)
        subject.dense = dense_of(&sample);
    sample_free(&sample);
    return subject;
}

void subject_label(struct subject *subject, uint32_t count, uint64_t seed)
{
    enum { ODDS_OF_NONE = 12 };
    uint32_t vertices = subject->graph->vertices;
    ck_assert_uint_le(count, vertices);
    uint32_t *of_vertex = calloc(vertices, sizeof *of_vertex);
    uint32_t *sizes = calloc(count, sizeof *sizes);
    uint64_t state = 2 * seed + 1;
    for (uint32_t v = 0; v < vertices; v++) {
        /* The first vertices see to it that no label goes unused. */
        of_vertex[v] = v < count ? v
                       : random_below(&state, ODDS_OF_NONE)
                           ? random_below(&state, 1 + random_below(&state, count))
                           : NO_LABEL;
        if (of_vertex[v] != NO_LABEL)
            sizes[of_vertex[v]]++;
    }
    subject->labels = (struct labels){count, of_vertex, sizes};
}

void subject_close(struct subject *subject)
{
    subject->rig->ops->graph_free(subject->rig->engine, subject->graph);
    dense_free(&subject->dense);
    free((void *)subject->labels.of_vertex);
    free((void *)subject->labels.sizes);
}

bool takes_turn(int variant, int index)
{
    return !test_engine_is_slow() || index % test_engine_variants() == variant;
}

uint64_t ample_bytes(void)
{
    return test_engine_is_slow() ? 4 << 20 : 256 << 20;
}

static const struct labels *labels_of(const struct subject *subject)
{
    return subject->labels.count ? &subject->labels : NULL;
}

struct match_plan plan_of(const struct subject *subject, const struct pattern *pattern,
                          enum way way)
{
    struct plan_request request = {
        .pattern = pattern,
        .listing = way == BY_LISTING,
        .search_only = way == BY_SEARCH || way == BY_DECOMPOSITION,
        .vertices = subject->graph->vertices,
        .edges = subject->graph->edges,
        .directed = subject->graph->directed,
        .labels = labels_of(subject),
    };
    struct match_plan plan;
    struct error err = {0};
    ck_assert_msg(plan_match(&plan, &request, &(struct control){0}, &err), "%s", err.message);
    ck_assert(way == BY_ANY_MEANS || !plan.formula);
    return plan;
}

struct match_plan summation_plan(const struct subject *subject, struct summation_query summation)
{
    struct pattern diamond = shape_book(4);
    struct match_plan plan = plan_of(subject, &diamond, BY_ANY_MEANS);
    ck_assert_ptr_nonnull(plan.formula);
    plan.summation = summation;
    return plan;
}

struct match_query query_of(const struct subject *subject, const struct match_plan *plan,
                            uint64_t spare_bytes)
{
    return (struct match_query){plan, labels_of(subject), spare_bytes, .wanted_rows = UINT64_MAX};
}

bool try_slice(struct stream *stream, struct match_run *run, struct match_rows *rows,
               struct error *err)
{
    uint64_t rows_before = rows ? rows->count : 0;
    if (!match_run(stream, run, rows, err))
        return false;
    if (!(run->base.progress >= 0 && run->base.progress <= 1))
        ck_abort_msg("progress is %g", run->base.progress);
    if (rows && (rows->count < rows_before || rows->count > rows->capacity))
        ck_abort_msg("a slice went from %" PRIu64 " to %" PRIu64 " rows of %" PRIu64, rows_before,
                     rows->count, rows->capacity);
    return true;
}

bool try_match(const struct subject *subject, const struct match_query *query,
               struct match_run *result, struct error *err)
{
    const struct rig *rig = subject->rig;
    struct match_run *run = match_prepare(rig->stream, subject->graph, query, err);
    if (!run)
        return false;
    bool ok = true;
    while (ok && !run->base.finished)
        ok = try_slice(rig->stream, run, NULL, err);
    *result = *run;
    match_free(rig->stream, run);
    return ok;
}

bool try_count(const struct subject *subject, const struct pattern *pattern, enum way way,
               uint64_t spare_bytes, struct count *subgraphs, struct error *err)
{
    struct match_plan plan = plan_of(subject, pattern, way);
    struct match_query query = query_of(subject, &plan, spare_bytes);
    struct match_run result;
    if (!try_match(subject, &query, &result, err))
        return false;
    *subgraphs = result.subgraphs;
    if (plan.formula && !formula_evaluate(plan.formula, result.sums, subgraphs))
        ck_abort_msg("%s: the sums for %s are those of no graph", subject->name,
                     formula_name(plan.formula));
    return true;
}

struct match_run *start_match(const struct subject *subject, const struct match_query *query)
{
    struct error err = {0};
    const struct rig *rig = subject->rig;
    struct match_run *run = match_prepare(rig->stream, subject->graph, query, &err);
    ck_assert_msg(run, "%s: %s", subject->name, err.message);
    return run;
}

struct job_text {
    char text[448];
};

static struct job_text job_text(const struct subject *subject, const struct pattern *pattern,
                                enum way way, uint64_t spare_bytes)
{
    static const char *const ways[] = {"by any means", "by search", "listed"};
    struct job_text job;
    snprintf(job.text, sizeof job.text, "%s in %s (%s, %" PRIu64 " spare bytes)",
             shape_text(pattern).text, subject->name, ways[way], spare_bytes);
    return job;
}

struct count_text count_text(struct count count)
{
    struct count_text result;
    count_format(&count, result.text);
    return result;
}

struct count count_subgraphs(const struct subject *subject, const struct pattern *pattern,
                             enum way way, uint64_t spare_bytes)
{
    struct error err = {0};
    struct count subgraphs = {0};
    if (!try_count(subject, pattern, way, spare_bytes, &subgraphs, &err))
        ck_abort_msg("%s: %s", job_text(subject, pattern, way, spare_bytes).text, err.message);
    return subgraphs;
}

void check_count(const struct subject *subject, const struct pattern *pattern, enum way way,
                 uint64_t spare_bytes, struct count expected)
{
    struct count got = count_subgraphs(subject, pattern, way, spare_bytes);
    if (memcmp(&got, &expected, sizeof got) != 0)
        ck_abort_msg("%s: %s, not %s", job_text(subject, pattern, way, spare_bytes).text,
                     count_text(got).text, count_text(expected).text);
}

uint64_t expected_subgraphs(const struct subject *subject, const struct pattern *pattern)
{
    return brute_subgraphs(pattern, &subject->dense, subject->labels.of_vertex);
}

static int compare_hashes(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Takes rows until the listing ends or `enough` have come, and expects `expected` of them. A buffer
 * is emptied only when full, so that slices append to earlier rows. */
static void check_rows(const struct subject *subject, const struct pattern *pattern,
                       uint64_t spare_bytes, uint64_t capacity, uint64_t enough, uint64_t expected)
{
    struct job_text job = job_text(subject, pattern, BY_LISTING, spare_bytes);
    struct match_plan plan = plan_of(subject, pattern, BY_LISTING);
    struct match_query query = query_of(subject, &plan, spare_bytes);
    query.wanted_rows = enough;
    struct match_rows rows = {calloc(capacity * pattern->vertices, sizeof(uint32_t)), 0, capacity,
                              pattern->vertices};
    uint64_t *hashes = calloc(expected + capacity, sizeof *hashes), taken = 0;
    struct match_run *run = start_match(subject, &query);
    while (!run->base.finished && taken < enough && taken <= expected) {
        struct error err = {0};
        if (!try_slice(subject->rig->stream, run, &rows, &err))
            ck_abort_msg("%s: %s", job.text, err.message);
        if (rows.count < capacity && !run->base.finished)
            continue;
        for (; rows.count; rows.count--) {
            const uint32_t *row = rows.vertices + (rows.count - 1) * pattern->vertices;
            if (!is_embedding(pattern, &subject->dense, subject->labels.of_vertex, row))
                ck_abort_msg("%s: a row that starts with %u is no match", job.text, row[0]);
            hashes[taken++] = subgraph_hash(pattern, row);
        }
    }
    match_free(subject->rig->stream, run);

    qsort(hashes, taken, sizeof *hashes, compare_hashes);
    for (uint64_t i = 1; i < taken; i++)
        if (hashes[i - 1] == hashes[i])
            ck_abort_msg("%s: a subgraph came twice, %" PRIu64 " rows at a time", job.text,
                         capacity);
    ck_assert_msg(taken == expected, "%s: %" PRIu64 " rows, not %" PRIu64 ", %" PRIu64 " at a time",
                  job.text, taken, expected, capacity);
    free(hashes);
    free(rows.vertices);
}

void check_listing(const struct subject *subject, const struct pattern *pattern,
                   uint64_t spare_bytes, uint64_t capacity, uint64_t subgraphs)
{
    check_rows(subject, pattern, spare_bytes, capacity, UINT64_MAX, subgraphs);
}

void check_first_rows(const struct subject *subject, const struct pattern *pattern,
                      uint64_t spare_bytes, uint64_t wanted)
{
    check_rows(subject, pattern, spare_bytes, wanted, wanted, wanted);
}

/* One row, a few, or all at once; but more where the buffer would fill too often. */
static uint64_t next_capacity(struct rig *rig, uint64_t subgraphs)
{
    const uint64_t capacities[] = {1, 7, subgraphs + 3};
    uint64_t most_fills = test_engine_is_slow() ? 12 : 300;
    uint64_t capacity = capacities[rig->turn++ % 3];
    return subgraphs / capacity > most_fills ? subgraphs / most_fills : capacity;
}

void check_every_way(const struct subject *subject, const struct pattern *pattern,
                     uint64_t subgraphs)
{
    bool has_formula = plan_of(subject, pattern, BY_ANY_MEANS).formula;
    const uint64_t spares[] = {ample_bytes(), 0};
    for (int i = 0; i < 2; i++) {
        if (has_formula)
            check_count(subject, pattern, BY_ANY_MEANS, spares[i], count_of(subgraphs));
        check_count(subject, pattern, BY_SEARCH, spares[i], count_of(subgraphs));
        check_listing(subject, pattern, spares[i], next_capacity(subject->rig, subgraphs),
                      subgraphs);
    }
}

void check_summation(const struct subject *subject, struct summation_query summation,
                     uint64_t spare_bytes)
{
    struct match_plan plan = summation_plan(subject, summation);
    struct match_query query = query_of(subject, &plan, spare_bytes);
    struct error err = {0};
    struct match_run result = {0};
    ck_assert_msg(try_match(subject, &query, &result, &err), "%s: %s", subject->name, err.message);
    struct count expected[FORMULA_SUMS];
    brute_summation(&subject->dense, summation, expected);
    for (int sum = 0; sum < FORMULA_SUMS; sum++)
        if ((summation.sums >> sum & 1) &&
            memcmp(&result.sums[sum], &expected[sum], sizeof *expected) != 0)
            ck_abort_msg("%s: sum %d of 0x%x, size %u, %" PRIu64 " spare bytes, is %s, not %s",
                         subject->name, sum, summation.sums, summation.size, spare_bytes,
                         count_text(result.sums[sum]).text, count_text(expected[sum]).text);
}
