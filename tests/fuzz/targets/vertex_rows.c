/* Inputs that name the vertices of a graph. The first part is the graph, and the second its labels.
 *
 *     v  The second part is a distribution instead.
 *     u  The second, third and fourth parts are the labels, inserts and deletes of a batch.
 *     i  The first two parts are inline rows. */
#include "io/read/batch.h"
#include "io/read/values.h"
#include "tests/fuzz/inline_rows.h"
#include "tests/fuzz/load.h"

#include <math.h>

enum { GRAPH_PART, ROWS_PART, INSERTS_PART, DELETES_PART };

static const double SHARES_ROUNDING = 1e-9;

static bool load_inline(struct trial *trial, const struct read_options *options,
                        struct read_result *graph)
{
    struct inline_rows rows = inline_rows_of(trial->script->parts[GRAPH_PART]);
    bool ok =
        read_inline(inline_get_pair, &rows, "edges", rows.count, options->directed == CHOICE_YES,
                    &trial->budget, &trial->control, graph, &trial->err) &&
        (!options->weighted ||
         read_inline_weights(inline_get_edge_weight, &rows, "edges", options->repeats,
                             &trial->control, graph, &trial->err));
    inline_rows_free(&rows);
    if (ok)
        check_graph(trial, graph);
    return ok;
}

static bool add_labels(struct trial *trial, struct inline_rows *rows, struct read_result *graph)
{
    struct read_result before = *graph;
    struct descriptor input = trial_input(trial, trial->script->parts[ROWS_PART]);
    if (!(rows ? read_inline_labels(inline_get_pair, rows, rows->count, &trial->control, graph,
                                    &trial->err)
               : read_labels(&input, NULL, &trial->control, graph, &trial->err)))
        return false;
    REQUIRE(graph->edges.count == before.edges.count);
    REQUIRE(graph->edges.vertices >= before.edges.vertices);
    check_graph(trial, graph);
    return true;
}

static void check_distribution(struct trial *trial, const struct distribution *shares,
                               uint32_t vertices)
{
    double total = 0;
    for (uint32_t i = 0; i < shares->count; i++) {
        REQUIRE(shares->vertices[i] < vertices && shares->probabilities[i] >= 0);
        REQUIRE(i == 0 || shares->vertices[i - 1] < shares->vertices[i]);
        total += shares->probabilities[i];
    }
    REQUIRE(fabs(total - 1) < SHARES_ROUNDING);
    trial_note(trial, shares->vertices, shares->count * sizeof *shares->vertices);
    trial_note(trial, shares->probabilities, shares->count * sizeof *shares->probabilities);
}

static bool weigh_vertices(struct trial *trial, struct inline_rows *rows, const struct ids *ids)
{
    static const char what[] = "personalization";
    struct descriptor input = trial_input(trial, trial->script->parts[ROWS_PART]);
    struct read_distribution result;
    bool ok = rows ? read_inline_distribution(inline_get_share, rows, rows->count, ids, what,
                                              &trial->budget, &trial->control, &result, &trial->err)
                   : read_distribution(&input, ids, what, &trial->budget, &trial->control, &result,
                                       &trial->err);
    if (ok) {
        check_distribution(trial, &result.distribution, ids_count(ids));
        read_distribution_free(&result);
    }
    return ok;
}

static bool read_batch(struct trial *trial, struct inline_rows *rows,
                       const struct read_result *graph, struct batch_inputs *batch)
{
    const struct bytes *parts = trial->script->parts;
    struct read_options options = {.directed = graph->edges.directed ? CHOICE_YES : CHOICE_NO,
                                   .batch_for = graph->ids};
    if (!load_graph(trial, parts[DELETES_PART], &options, &batch->deletes))
        return false;
    options.weighted = graph->weights != NULL;
    if (!load_graph(trial, parts[INSERTS_PART], &options, &batch->inserts))
        return false;
    struct descriptor input = trial_input(trial, parts[ROWS_PART]);
    return rows ? batch_read_inline_labels(batch, inline_get_pair, rows, rows->count,
                                           &trial->budget, &trial->control, &trial->err)
                : batch_read_labels(batch, &input, graph->ids, &trial->budget, &trial->control,
                                    &trial->err);
}

static bool update(struct trial *trial, struct inline_rows *rows, const struct read_result *graph)
{
    struct annotations current = {graph->ids, graph->labels, graph->weights}, next = {0};
    struct batch_inputs batch = {0};
    struct host_work work = {&trial->budget, &trial->control, &trial->err};
    bool ok =
        read_batch(trial, rows, graph, &batch) &&
        batch_resolve(batch_of_inputs(&batch), &current, graph->edges.directed, &next, work) &&
        property_flatten(next.labels, work) && property_flatten(next.weights, work);
    if (ok) {
        REQUIRE(ids_count(next.ids) >= graph->edges.vertices);
        check_ids(trial, next.ids);
        check_labels(trial, labels_of(next.labels), ids_count(next.ids));
        check_weights(trial, next.weights);
        check_edges(trial, &batch.batch.inserts.edges);
        check_edges(trial, &batch.batch.deletes.edges);
    }
    annotations_free(&next);
    batch_inputs_free(&batch);
    return ok;
}

/* `rows` is NULL for a file. */
static bool use_rows(struct trial *trial, struct inline_rows *rows, struct read_result *graph)
{
    if (trial->script->has['v'])
        return weigh_vertices(trial, rows, graph->ids);
    return trial->script->has['u'] ? update(trial, rows, graph) : add_labels(trial, rows, graph);
}

static bool read_vertex_rows(struct trial *trial)
{
    const struct script *script = trial->script;
    struct read_options options = load_options(script);
    struct read_result graph;
    bool ok;
    if (script->has['i']) {
        struct inline_rows rows = inline_rows_of(script->parts[ROWS_PART]);
        ok = load_inline(trial, &options, &graph) && use_rows(trial, &rows, &graph);
        inline_rows_free(&rows);
    } else {
        ok = load_graph(trial, script->parts[GRAPH_PART], &options, &graph) &&
             use_rows(trial, NULL, &graph);
    }
    read_result_free(&graph);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run_trials(data, size, read_vertex_rows);
    return 0;
}
