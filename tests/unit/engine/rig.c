#include "tests/unit/engine/rig.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool rig_open_on(struct rig *rig, struct engine *engine)
{
    struct error err = {0};
    *rig = (struct rig){.engine = engine};
    rig->ops = rig->engine->ops;
    rig->stream = rig->ops->stream_open(rig->engine, &err);
    if (!rig->stream) {
        ck_assert_msg(err.kind == ERR_OUT_OF_MEMORY, "lane_open: %s", err.message);
        rig->ops->close(rig->engine);
        return false;
    }
    rig->stream->control = &rig->control;
    rig->idle_bytes = rig_used(rig);
    return true;
}

bool rig_open_within(struct rig *rig, int variant, uint64_t budget)
{
    bool is_open = rig_open_on(rig, open_test_engine(variant, budget));
    rig->turn = variant;
    return is_open;
}

void rig_open(struct rig *rig, int variant)
{
    ck_assert(rig_open_within(rig, variant, 0));
}

void rig_close(struct rig *rig)
{
    ck_assert_uint_eq(rig_used(rig), rig->idle_bytes);
    ck_assert(rig->ops->healthy(rig->engine));
    rig->ops->stream_close(rig->stream);
    rig->ops->close(rig->engine);
}

uint64_t rig_used(const struct rig *rig)
{
    return rig->ops->memory(rig->engine).used;
}

bool rig_is_gpu(const struct rig *rig)
{
    return strcmp(rig->engine->name, "gpu") == 0;
}

bool rig_is_card(const struct rig *rig)
{
    return rig_is_gpu(rig) && !test_engine_is_slow();
}

void add_for_each_variant(TCase *tests, const TTest *test)
{
    tcase_add_loop_test(tests, test, 0, test_engine_variants());
}

struct triangle_query nth_query(int index)
{
    if (index < FORCED_QUERIES)
        return (struct triangle_query){.strategy = STRATEGY_ONE_PHASE + index % 3,
                                       .orientation = ORIENT_ID + index % 2,
                                       .per = (index + index / 6) % 3};
    static const struct triangle_query automatic[] = {
        {.strategy = STRATEGY_AUTO, .orientation = ORIENT_AUTO},
        {.strategy = STRATEGY_AUTO, .orientation = ORIENT_ID},
        {.strategy = STRATEGY_AUTO, .orientation = ORIENT_DEGREE},
        {.strategy = STRATEGY_ONE_PHASE, .orientation = ORIENT_AUTO},
        {.strategy = STRATEGY_TWO_PHASE, .orientation = ORIENT_AUTO},
        {.strategy = STRATEGY_BITMAP, .orientation = ORIENT_AUTO},
    };
    struct triangle_query query = automatic[(index - FORCED_QUERIES) / 3];
    query.per = index % 3;
    return query;
}

struct label label_of(const struct oracle *oracle, struct triangle_query query)
{
    static const char *const strategies[] = {"auto", "one-phase", "two-phase", "bitmap"};
    static const char *const orientations[] = {"auto", "id", "degree"};
    static const char *const details[] = {"graph", "vertex", "edge"};
    struct label label;
    snprintf(label.text, sizeof label.text, "%s (%s, by %s, per %s)", oracle->name,
             strategies[query.strategy], orientations[query.orientation], details[query.per]);
    return label;
}

/* Check records every assertion that passes, which is too slow for each row of a table. */
static void expect_equal(const char *where, const char *what, uint64_t got, uint64_t expected)
{
    if (got != expected)
        ck_abort_msg("%s: %s is %" PRIu64 ", not %" PRIu64, where, what, got, expected);
}

struct graph *try_build(struct stream *stream, const struct sample *sample, struct error *err)
{
    struct edge_block blocks[SAMPLE_BLOCKS];
    struct edge_list list = sample_list(sample, blocks);
    return stream->engine->ops->build(stream, &list, err);
}

bool try_units(struct stream *stream, struct triangle_run *run, uint64_t next, uint64_t end,
               struct error *err)
{
    while (next < end) {
        uint64_t before = next;
        if (!triangles_run(stream, run, &next, end, err))
            return false;
        if (next <= before || next > end)
            ck_abort_msg("a slice of [%" PRIu64 ", %" PRIu64 ") ended at %" PRIu64, before, end,
                         next);
    }
    return true;
}

static void check_vertex_rows(const char *where, const struct triangle_rows *rows,
                              const struct oracle *oracle)
{
    for (uint64_t i = 0; i < rows->count; i++) {
        struct vertex_row want = oracle->vertex_rows[rows->first + i];
        double pairs = (double)want.degree * (want.degree - 1.0) / 2;
        double clustering = want.degree < 2 ? 0 : (double)want.triangles / pairs;
        if (rows->vertices[i] != want.vertex || rows->clustering[i] != clustering ||
            rows->vertex_triangles[i] != want.triangles)
            ck_abort_msg("%s: row %" PRIu64 " is vertex %u of clustering %g with %" PRIu64
                         ", not %u of clustering %g with %" PRIu64,
                         where, rows->first + i, rows->vertices[i], rows->clustering[i],
                         rows->vertex_triangles[i], want.vertex, clustering, want.triangles);
    }
}

static void check_edge_rows(const char *where, const struct triangle_rows *rows,
                            const struct oracle *oracle)
{
    for (uint64_t i = 0; i < rows->count; i++) {
        struct edge_row want = oracle->edge_rows[rows->first + i];
        struct edge got = {rows->sources[i], rows->targets[i]};
        if (got.source != want.edge.source || got.target != want.edge.target ||
            rows->edge_triangles[i] != want.triangles)
            ck_abort_msg("%s: row %" PRIu64 " is %u-%u with %u, not %u-%u with %u", where,
                         rows->first + i, got.source, got.target, rows->edge_triangles[i],
                         want.edge.source, want.edge.target, want.triangles);
    }
}

/* Exactly sized, so that ASan sees a row too many, and filled, so that we see a row too few. */
static void *column(uint64_t rows, size_t size)
{
    return rows ? memset(malloc(rows * size), 0xee, rows * size) : NULL;
}

bool try_results(struct stream *stream, struct triangle_run *run, const struct oracle *oracle,
                 struct window window, struct error *err)
{
    struct label label = label_of(oracle, run->query);
    enum triangle_detail per = run->query.per;
    uint64_t total_rows = per == PER_VERTEX ? oracle->vertices
                          : per == PER_EDGE ? oracle->pairs
                                            : 0;
    expect_equal(label.text, "the total", run->triangles, oracle->triangles);
    expect_equal(label.text, "total_rows", run->base.total_rows, total_rows);
    if (per == PER_GRAPH)
        return true;

    uint64_t rest = total_rows - window.first, count = window.count < rest ? window.count : rest;
    struct triangle_rows rows = {.first = window.first, .count = count};
    if (per == PER_VERTEX) {
        rows.vertices = column(count, sizeof *rows.vertices);
        rows.clustering = column(count, sizeof *rows.clustering);
        rows.vertex_triangles = column(count, sizeof *rows.vertex_triangles);
    } else {
        rows.sources = column(count, sizeof *rows.sources);
        rows.targets = column(count, sizeof *rows.targets);
        rows.edge_triangles = column(count, sizeof *rows.edge_triangles);
    }
    bool ok = triangles_rows(stream, run, &rows, err);
    if (ok)
        (per == PER_VERTEX ? check_vertex_rows : check_edge_rows)(label.text, &rows, oracle);
    free(rows.vertices);
    free(rows.clustering);
    free(rows.vertex_triangles);
    free(rows.sources);
    free(rows.targets);
    free(rows.edge_triangles);
    return ok;
}

static void check_settled(const char *where, struct triangle_query asked, struct triangle_query run)
{
    ck_assert_msg(run.strategy != STRATEGY_AUTO && run.orientation != ORIENT_AUTO,
                  "%s: a choice was left open", where);
    if (asked.strategy != STRATEGY_AUTO)
        expect_equal(where, "the strategy", run.strategy, asked.strategy);
    if (asked.orientation != ORIENT_AUTO)
        expect_equal(where, "the orientation", run.orientation, asked.orientation);
    expect_equal(where, "per", run.per, asked.per);
}

bool try_query(struct stream *stream, struct graph *graph, const struct oracle *oracle,
               struct triangle_query query, struct window window, struct error *err)
{
    struct label label = label_of(oracle, query);
    struct triangle_run *run = triangles_prepare(stream, graph, &query, err);
    if (!run)
        return false;
    check_settled(label.text, query, run->query);
    expect_equal(label.text, "the total before any unit", run->triangles, 0);
    bool ok =
        try_units(stream, run, 0, run->units, err) && try_results(stream, run, oracle, window, err);
    triangles_free(stream, run);
    return ok;
}

void check_facts(const struct graph *graph, const struct oracle *oracle)
{
    expect_equal(oracle->name, "vertices", graph->vertices, oracle->vertices);
    expect_equal(oracle->name, "edges", graph->edges, oracle->edges);
    expect_equal(oracle->name, "directed", graph->directed, oracle->directed);
    expect_equal(oracle->name, "loops_dropped", graph->loops_dropped, oracle->loops);
    expect_equal(oracle->name, "repeats_merged", graph->repeats_merged, oracle->repeats);
}

struct graph *build_checked(struct rig *rig, const struct sample *sample,
                            const struct oracle *oracle)
{
    struct error err = {0};
    struct graph *graph = try_build(rig->stream, sample, &err);
    ck_assert_msg(graph, "%s: %s", sample->name, err.message);
    check_facts(graph, oracle);
    return graph;
}

void check_query(struct rig *rig, struct graph *graph, const struct oracle *oracle,
                 struct triangle_query query, struct window window)
{
    struct error err = {0};
    if (!try_query(rig->stream, graph, oracle, query, window, &err))
        ck_abort_msg("%s: %s", label_of(oracle, query).text, err.message);
}

void check_queries(struct rig *rig, struct graph *graph, const struct oracle *oracle, int queries)
{
    for (int i = 0; i < queries; i++) {
        int index = queries == ALL_QUERIES ? i : rig->turn++ % FORCED_QUERIES;
        check_query(rig, graph, oracle, nth_query(index), WHOLE_TABLE);
    }
}

void check_sample(struct rig *rig, struct sample sample, int queries)
{
    struct oracle oracle = oracle_of(&sample);
    struct graph *graph = build_checked(rig, &sample, &oracle);
    sample_free(&sample);
    check_queries(rig, graph, &oracle, queries);
    rig->ops->graph_free(rig->engine, graph);
    oracle_free(&oracle);
}
