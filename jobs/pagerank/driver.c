#include "jobs/driver.h"
#include "io/read/values.h"
#include "jobs/input.h"
#include "jobs/pagerank/pagerank.h"
#include "jobs/reply_values.h"
#include "protocol/params.h"

static const double DEFAULT_DAMPING = 0.85, DEFAULT_TOLERANCE = 1e-6;
enum { DEFAULT_MAX_ITERATIONS = 100 };

/* The driver's inputs. */
enum { PERSONALIZATION, DANGLING, START, DISTRIBUTIONS };

struct scoring {
    struct read_distribution distributions[DISTRIBUTIONS];
    struct pagerank_query query;
    struct pagerank_run outcome;
};

static bool begin(struct job_context *context)
{
    static const char *const precisions[] = {"single", "double", NULL};
    struct scoring *scoring = context->state;
    const json_t *params = context->params;
    scoring->query = (struct pagerank_query){
        .damping = param_real(params, "damping", DEFAULT_DAMPING),
        .tolerance = param_real(params, "tolerance", DEFAULT_TOLERANCE),
        .max_iterations = (uint32_t)param_integer(params, "max_iterations", DEFAULT_MAX_ITERATIONS),
        .double_precision = param_word(params, "precision", precisions, 0),
        .weight_column = input_choice(params, "weighted") == CHOICE_NO
                             ? NULL
                             : context->graph.annotations->weights,
        .host_memory = context->budget,
    };
    context->args.query = &scoring->query;
    context->table.rows = context->graph.vertices;
    context->resolves = !ids_are_in_order(context->graph.annotations->ids);
    return context->graph.annotations->weights || !param_flag(params, "weighted") ||
           error_set(
               context->err, ERR_INVALID_PARAMS,
               "'weighted' is true, but the graph %s has no weights; load it with weighted=true",
               quote_string(context->graph.name).text);
}

static bool get_weight(void *rows, uint64_t index, struct id *id, double *weight, struct error *err)
{
    return input_row_id(rows, index, 0, "an id", id, err) &&
           input_row_weight(rows, index, 1, weight, err);
}

static bool read_one(struct job_context *context, int input, struct distribution *distribution)
{
    struct read_distribution *result = &((struct scoring *)context->state)->distributions[input];
    const char *parameter = job_drivers[JOB_pagerank]->inputs[input];
    struct input_rows given = {param_value(context->params, parameter), parameter, "[7,0.5]"};
    if (!given.rows)
        return true;
    const struct ids *ids = context->graph.annotations->ids;
    bool ok = json_is_array(given.rows)
                  ? read_inline_distribution(get_weight, &given, json_array_size(given.rows), ids,
                                             parameter, context->budget, context->control, result,
                                             context->err)
                  : read_distribution(&context->inputs[input], ids, parameter, context->budget,
                                      context->control, result, context->err);
    *distribution = result->distribution;
    return ok || input_blame_parameter(context->err, parameter);
}

static bool read_distributions(struct job_context *context)
{
    struct pagerank_query *query = context->args.query;
    return read_one(context, PERSONALIZATION, &query->personalization) &&
           read_one(context, DANGLING, &query->dangling) && read_one(context, START, &query->start);
}

static bool resolve(struct job_context *context)
{
    struct pagerank_query *query = context->args.query;
    return (!context->range.count && !context->only_estimate) ||
           flat_places(&context->graph, &query->places);
}

static struct progress progress(const struct job_context *context, const void *run, double fraction)
{
    (void)context, (void)fraction;
    const struct pagerank_run *scored = run;
    return (struct progress){"iterating", scored->iterations, scored->max_iterations};
}

static bool conclude(struct job_context *context, const void *run)
{
    ((struct scoring *)context->state)->outcome = *(const struct pagerank_run *)run;
    return true;
}

static json_t *describe(const struct job_context *context)
{
    const struct scoring *scoring = context->state;
    const struct pagerank_run *outcome = &scoring->outcome;
    uint64_t comments = 0;
    for (size_t i = 0; i < DISTRIBUTIONS; i++)
        comments += scoring->distributions[i].comment_lines;
    return json_pack("{so sb sf so*}", "iterations", reply_count(outcome->iterations), "converged",
                     outcome->converged, "residual", outcome->residual, "comment_lines",
                     comments ? reply_count(comments) : NULL);
}

static void release(void *state)
{
    for (size_t i = 0; i < DISTRIBUTIONS; i++)
        read_distribution_free(&((struct scoring *)state)->distributions[i]);
}

const struct job_driver pagerank_driver = {
    .state_bytes = sizeof(struct scoring),
    .inputs = {"personalization", "dangling", "start"},
    .begin = begin,
    .read = read_distributions,
    .resolve = resolve,
    .progress = progress,
    .conclude = conclude,
    .describe = describe,
    .release = release,
};
