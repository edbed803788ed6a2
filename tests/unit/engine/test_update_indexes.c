/* Jobs between updates, whose indexes an engine may hand from one version to the next. */
#include "graph/property.h"
#include "tests/unit/engine/ballast.h"
#include "tests/unit/engine/pagerank_oracle.h"
#include "tests/unit/engine/subject.h"
#include "tests/unit/engine/trial.h"
#include "tests/unit/engine/version.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_VERTICES = 1024, ITERATIONS = 2 };
/* Of the GPU's variants, the one that gives up no inherited index. */
enum { INHERITING_VARIANT = 2 };

struct history {
    struct rig rig;
    struct ballast ballast;
    struct version version;
    uint64_t state;
    double (*weights)[MOST_VERTICES]; /* Of every pair, whether it is an edge or not. */
};

/* Some are 0, and some so large that a sum which once held them would lose the others. */
static void reweigh(struct history *history, const struct sample *edges)
{
    static const double choices[] = {0, 1e-300, 0.1, 1, 2.5, 7, 1e20, 1e300};
    for (size_t i = 0; i < edges->count; i++) {
        struct edge edge = edges->edges[i];
        ck_assert(edge.source < MOST_VERTICES && edge.target < MOST_VERTICES);
        double weight = choices[random_below(&history->state, sizeof choices / sizeof *choices)];
        history->weights[edge.source][edge.target] = weight;
        if (!history->version.model.directed)
            history->weights[edge.target][edge.source] = weight;
    }
}

static void history_open(struct history *history, int variant, struct sample sample, bool directed)
{
    rig_open(&history->rig, variant);
    ballast_open(&history->rig, &history->ballast);
    history->state = 5 + 2 * (uint64_t)variant + directed;
    history->version = version_build(&history->rig, untidy(sample, directed, 1));
    history->weights = calloc(MOST_VERTICES, sizeof *history->weights);
    reweigh(history, &history->version.model);
}

static void history_close(struct history *history)
{
    version_close(history->rig.engine, &history->version);
    free(history->weights);
    ballast_close(&history->rig, &history->ballast);
    rig_close(&history->rig);
}

static void advance(struct history *history, uint32_t edges)
{
    struct batch batch = batch_draw(&history->version.model, edges, &history->state);
    batch.counts_triangles = false;
    reweigh(history, &batch.inserts);
    version_advance(&history->rig, &history->version, batch);
}

static uint64_t bytes_in_indexes(const struct history *history)
{
    return indexes_bytes(&history->version.graph->indexes);
}

static void check_peak(struct history *history, struct engine_memory before, uint64_t bound)
{
    uint64_t peak = history->rig.ops->memory(history->rig.engine).peak;
    ck_assert_uint_le(peak, larger(before.peak, before.used + bound));
}

static void check_total(struct history *history, struct triangle_query query)
{
    struct rig *rig = &history->rig;
    struct error err = {0};
    struct graph *graph = history->version.graph;
    struct engine_memory before = start_measuring(rig, &history->ballast);
    uint64_t bound = triangles_bytes(rig->engine, graph, &query);
    struct triangle_run *run = triangles_prepare(rig->stream, graph, &query, &err);
    ck_assert_msg(run && try_units(rig->stream, run, 0, run->units, &err), "%s", err.message);
    ck_assert_uint_eq(run->triangles, model_triangles(&history->version.model));
    triangles_free(rig->stream, run);
    check_peak(history, before, bound);
}

enum weighting {
    UNWEIGHTED,
    FROM_COLUMN,
    FROM_FALSE_COLUMN, /* It has the right weights only for edges that are new or have changed. */
};

static void check_scores(struct history *history, enum weighting weighting,
                         const struct overlay *unchanged)
{
    struct rig *rig = &history->rig;
    struct error err = {0};
    struct graph *graph = history->version.graph;
    const struct edge *edges = history->version.model.edges;
    struct budget host = {.limit = UINT64_MAX};
    struct overlay *given = overlay_new(graph->edges, &host, &err);
    double *weights = output_array(graph->edges, sizeof *weights);
    for (uint64_t i = 0; i < graph->edges; i++) {
        given->keys[i] = edge_key(edges[i]);
        given->values[i].real = weights[i] = history->weights[edges[i].source][edges[i].target];
    }
    if (weighting == FROM_FALSE_COLUMN)
        ck_assert(overlay_look_up(unchanged, given, &rig->control, &err));
    struct pagerank_query query = {
        .damping = 0.85,
        .max_iterations = ITERATIONS,
        .double_precision = true,
        .weight_column = weighting ? property_of_edges(given, 0, &host, &err) : NULL,
        .host_memory = &host,
    };

    struct engine_memory before = start_measuring(rig, &history->ballast);
    uint64_t bound = pagerank_bytes(rig->engine, graph, &query);
    struct pagerank_run *run = pagerank_prepare(rig->stream, graph, &query, &err);
    ck_assert_msg(run, "%s", err.message);
    while (!run->base.finished)
        ck_assert_msg(pagerank_run(rig->stream, run, &err), "%s", err.message);
    struct pagerank_rows rows = {0, graph->vertices,
                                 output_array(graph->vertices, sizeof(uint32_t)),
                                 output_array(graph->vertices, sizeof(double))};
    ck_assert_msg(pagerank_rows(rig->stream, run, &rows, &err), "%s", err.message);
    pagerank_free(rig->stream, run);
    check_peak(history, before, bound);

    query.weights = weighting ? weights : NULL;
    struct iterated expected = pagerank_iterate(graph, edges, &query, ITERATIONS);
    pagerank_check_scores(history->version.model.name, &rows, expected.scores, 1e-12, 0);
    free(expected.scores);
    free(rows.vertices);
    free(rows.scores);
    free(weights);
    property_free(query.weight_column);
    overlay_free(given);
    ck_assert_uint_eq(budget_used(&host), 0);
}

/* Each job comes after any number of batches, so a version's indexes are of different ages. */
static void check_sequence(int variant, struct sample sample, bool directed, int steps)
{
    static const uint32_t batch_sizes[] = {0, 1, 1, 5, 20, 20, 300};
    struct history history;
    history_open(&history, variant, sample, directed);
    for (int step = 0; step < steps; step++) {
        uint64_t *state = &history.state;
        if (step == 0 || random_below(state, 3))
            check_total(&history, (struct triangle_query){0});
        if (random_below(state, 3) == 0)
            check_total(&history, nth_query((int)random_below(state, ALL_QUERIES)));
        if (random_below(state, 3) == 0)
            check_scores(&history, UNWEIGHTED, NULL);
        if (step == 0 || random_below(state, 2))
            check_scores(&history, FROM_COLUMN, NULL);
        if (random_below(state, 16) == 0)
            drop_indexes(&history.rig, history.version.graph);
        advance(&history,
                batch_sizes[random_below(state, sizeof batch_sizes / sizeof *batch_sizes)]);
    }
    history_close(&history);
}

START_TEST(jobs_between_updates_agree_with_the_oracles)
{
    if (_i == 0 && test_engine_is_slow())
        return; /* It hands nothing on in graphs this small. */
    for (int directed = 0; directed < 2; directed++) {
        check_sequence(_i, sample_skewed(120, 900, 1), directed, test_engine_is_slow() ? 14 : 60);
        check_sequence(_i, sample_clique(12), directed, test_engine_is_slow() ? 8 : 60);
    }
}
END_TEST

/* A hub's list takes several warps, and the arcs several blocks. */
START_TEST(a_larger_graph_inherits_too)
{
    struct sample sample = sample_skewed(700, 9000, 2);
    for (uint32_t v = 1; v < 700; v++)
        sample_add(&sample, 0, v);
    check_sequence(INHERITING_VARIANT % test_engine_variants(), sample, _i, 4);
}
END_TEST

START_TEST(a_gpu_starts_from_the_indexes_of_earlier_versions)
{
    struct history history;
    history_open(&history, INHERITING_VARIANT % test_engine_variants(), sample_skewed(120, 900, 3),
                 false);
    if (!rig_is_gpu(&history.rig)) {
        history_close(&history);
        return;
    }
    check_total(&history, (struct triangle_query){0});
    check_scores(&history, FROM_COLUMN, NULL);
    uint64_t built = bytes_in_indexes(&history);

    struct error err = {0};
    struct budget host = {.limit = UINT64_MAX};
    const struct sample *model = &history.version.model;
    struct batch batch = batch_for(model);
    struct overlay *unchanged = overlay_new(model->count - 2, &host, &err);
    sample_add(&batch.deletes, model->edges[0].source, model->edges[0].target);
    sample_add(&batch.inserts, model->edges[1].source, model->edges[1].target);
    history.weights[model->edges[1].source][model->edges[1].target] += 1e300;
    for (uint64_t i = 0; i < unchanged->count; i++) {
        unchanged->keys[i] = edge_key(model->edges[i + 2]);
        unchanged->values[i].real = NAN;
    }
    version_advance(&history.rig, &history.version, batch);
    ck_assert_uint_gt(bytes_in_indexes(&history), built);

    history.rig.control.prepare_ms = 0;
    check_total(&history, (struct triangle_query){0});
    ck_assert(history.rig.control.prepare_ms == 0);
    check_scores(&history, FROM_FALSE_COLUMN, unchanged);
    ck_assert_uint_le(bytes_in_indexes(&history), built + built / 10);

    uint64_t counted = bytes_in_indexes(&history), used = rig_used(&history.rig);
    drop_indexes(&history.rig, history.version.graph);
    ck_assert_uint_eq(used - rig_used(&history.rig), counted);
    overlay_free(unchanged);
    history_close(&history);
}
END_TEST

START_TEST(unused_indexes_go_after_many_changes)
{
    struct history history;
    history_open(&history, _i, sample_clique(12), false);
    check_total(&history, (struct triangle_query){0});
    check_scores(&history, FROM_COLUMN, NULL);
    for (int i = 0; i < 8; i++) {
        const struct sample *model = &history.version.model;
        struct batch batch = batch_for(model);
        for (size_t j = 0; j < 2 * model->count; j++)
            sample_add(&batch.inserts, model->edges[j / 2].source, model->edges[j / 2].target);
        version_advance(&history.rig, &history.version, batch);
    }
    ck_assert_uint_eq(bytes_in_indexes(&history), 0);
    history_close(&history);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, jobs_between_updates_agree_with_the_oracles);
    tcase_add_loop_test(tests, a_larger_graph_inherits_too, 0, 2);
    tcase_add_test(tests, a_gpu_starts_from_the_indexes_of_earlier_versions);
    add_for_each_variant(tests, unused_indexes_go_after_many_changes);
}
