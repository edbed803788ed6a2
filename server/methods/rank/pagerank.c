#include "io/read/values.h"
#include "runtime/counted.h"
#include "server/jobs/host_indexes.h"
#include "server/methods/flat.h"
#include "server/methods/handlers.h"
#include "server/methods/input.h"
#include "server/output/delivery.h"

#include <string.h>

static const double DEFAULT_DAMPING = 0.85, DEFAULT_TOLERANCE = 1e-6;
enum { DEFAULT_MAX_ITERATIONS = 100 };

enum { PERSONALIZATION, DANGLING, START, DISTRIBUTIONS };
static const char *const distribution_names[] = {"personalization", "dangling", "start"};

static const struct table_column columns[] = {{"vertex", COLUMN_VERTEX}, {"score", COLUMN_REAL}};

struct scoring {
    struct read_distribution distributions[DISTRIBUTIONS];
    struct pagerank_query query;
    struct pagerank_run *run;
    struct pagerank_run outcome; /* A copy that outlives `run`. */
    struct pagerank_rows rows;   /* Its arrays are one allocation, which starts with the scores. */
};

static bool check_weighted(struct job *job)
{
    return job->version->annotations.weights || !param_flag(job->request->params, "weighted") ||
           error_set(
               &job->err, ERR_INVALID_PARAMS,
               "'weighted' is true, but the graph %s has no weights; load it with weighted=true",
               quote_string(job->graph).text);
}

static bool resolve(struct job *job)
{
    struct scoring *scoring = job->state;
    const struct property *weights = job->version->annotations.weights;
    if (weights && input_choice(job->request->params, "weighted") != CHOICE_NO) {
        if (!flat_weights(job, job->version))
            return false;
        scoring->query.weights = weights_of(weights);
    }
    return (!scoring->rows.count && !job->only_estimate) ||
           flat_places(job, job->version, &scoring->query.places);
}

static bool begin(struct job *job)
{
    struct scoring *scoring = job->state;
    const json_t *params = job->request->params;
    const char *precision = param_string(params, "precision");
    scoring->query = (struct pagerank_query){
        .damping = param_real(params, "damping", DEFAULT_DAMPING),
        .tolerance = param_real(params, "tolerance", DEFAULT_TOLERANCE),
        .max_iterations = (uint32_t)param_integer(params, "max_iterations", DEFAULT_MAX_ITERATIONS),
        .double_precision = precision && strcmp(precision, "double") == 0,
    };
    for (size_t i = 0; i < DISTRIBUTIONS; i++) {
        if (!input_check_readable(job, distribution_names[i]))
            return false;
        job->reads |= param_value(params, distribution_names[i]) != NULL;
    }
    struct row_range range = {0};
    if (!delivery_begin_by_vertex(job, &range))
        return false;
    scoring->rows = (struct pagerank_rows){.first = range.first, .count = range.count};
    job->resolves = job->version->is_updated;
    return check_weighted(job) && (job->resolves || resolve(job));
}

static bool get_share(void *rows, uint64_t index, struct id *id, double *weight, struct error *err)
{
    return input_row_id(rows, index, 0, "an id", id, err) &&
           input_row_weight(rows, index, 1, weight, err);
}

static bool read_shares(struct job *job, const char *parameter, struct read_distribution *result)
{
    struct input_rows probabilities = {param_value(job->request->params, parameter), parameter,
                                       "[7,0.5]"};
    if (!probabilities.rows)
        return true;
    const struct ids *ids = job->version->annotations.ids;
    struct budget *budget = job->host_memory;
    struct descriptor from = input_descriptor(job, parameter);
    bool ok =
        json_is_array(probabilities.rows)
            ? read_inline_distribution(get_share, &probabilities,
                                       json_array_size(probabilities.rows), ids, parameter, budget,
                                       &job->control, result, &job->err)
            : read_distribution(&from, ids, parameter, budget, &job->control, result, &job->err);
    return ok || input_blame_parameter(&job->err, parameter);
}

static bool read_distributions(struct job *job)
{
    struct scoring *scoring = job->state;
    for (size_t i = 0; i < DISTRIBUTIONS; i++)
        if (!read_shares(job, distribution_names[i], &scoring->distributions[i]))
            return false;
    scoring->query.personalization = scoring->distributions[PERSONALIZATION].distribution;
    scoring->query.dangling = scoring->distributions[DANGLING].distribution;
    scoring->query.start = scoring->distributions[START].distribution;
    return true;
}

static uint64_t bytes(struct job *job)
{
    struct engine *engine = job->engine;
    return engine->ops->pagerank_bytes(engine, job->version->csr.graph,
                                       &((struct scoring *)job->state)->query);
}

static uint64_t host_bytes(struct job *job)
{
    return host_indexes_guess(job, &pull_blocks_index);
}

static bool allocate_rows(struct job *job, struct pagerank_rows *rows)
{
    size_t row_bytes = sizeof *rows->scores + sizeof *rows->vertices;
    if (!(rows->scores = counted_alloc(job->host_memory, rows->count * row_bytes, &job->err)))
        return false;
    rows->vertices = (uint32_t *)(rows->scores + rows->count);
    return true;
}

static enum step score_some(struct job *job, struct scoring *scoring, struct stream *stream)
{
    const struct engine_ops *ops = stream->engine->ops;
    struct pagerank_rows *rows = &scoring->rows;
    if (!control_check(&job->control, &job->err))
        return STEP_FAILED;
    if (!scoring->run) {
        if (allocate_rows(job, rows))
            scoring->run =
                ops->pagerank_prepare(stream, job->version->csr.graph, &scoring->query, &job->err);
        return scoring->run ? STEP_MORE : STEP_FAILED;
    }
    struct pagerank_run *run = scoring->run;
    if (!run->finished) {
        control_report(&job->control, "iterating", run->iterations, scoring->query.max_iterations);
        return ops->pagerank_run(stream, run, &job->err) ? STEP_MORE : STEP_FAILED;
    }
    return !rows->count || ops->pagerank_rows(stream, run, rows, &job->err) ? STEP_DONE
                                                                            : STEP_FAILED;
}

static enum step step(struct job *job, struct stream *stream)
{
    struct scoring *scoring = job->state;
    enum step outcome = score_some(job, scoring, stream);
    if (outcome != STEP_MORE && scoring->run) {
        scoring->outcome = *scoring->run;
        stream->engine->ops->pagerank_free(stream, scoring->run);
        scoring->run = NULL;
    }
    return outcome;
}

static void get_row(const void *source, uint64_t row, union cell *cells)
{
    const struct pagerank_rows *rows = source;
    cells[0].vertex = rows->vertices[row];
    cells[1].real = rows->scores[row];
}

static bool write_rows(struct job *job)
{
    const struct scoring *scoring = job->state;
    struct table table = {
        .columns = columns,
        .column_count = sizeof columns / sizeof *columns,
        .ids = job->version->annotations.ids,
        .rows = scoring->rows.count,
        .get_row = get_row,
        .source = &scoring->rows,
    };
    return delivery_write(job, &table, job->version->vertices);
}

static json_t *finish(struct job *job)
{
    const struct scoring *scoring = job->state;
    const struct pagerank_run *outcome = &scoring->outcome;
    json_t *result = json_pack("{so sb sf}", "iterations", reply_count(outcome->iterations),
                               "converged", outcome->converged, "residual", outcome->residual);
    uint64_t comments = 0;
    for (size_t i = 0; i < DISTRIBUTIONS; i++)
        comments += scoring->distributions[i].comment_lines;
    if (comments)
        json_object_set_new(result, "comment_lines", reply_count(comments));
    delivery_describe(job, job->version->vertices, result);
    return result;
}

static void release(void *state)
{
    struct scoring *scoring = state;
    for (size_t i = 0; i < DISTRIBUTIONS; i++)
        read_distribution_free(&scoring->distributions[i]);
    counted_free(scoring->rows.scores);
}

const struct job_type pagerank_job = {
    .state_bytes = sizeof(struct scoring),
    .begin = begin,
    .read = read_distributions,
    .resolve = resolve,
    .bytes = bytes,
    .host_bytes = host_bytes,
    .step = step,
    .write = write_rows,
    .finish = finish,
    .release = release,
};
