#include "jobs/match/explain.h"
#include "jobs/match/match.h"
#include "jobs/match/question.h"
#include "jobs/reply_values.h"
#include "protocol/params.h"

_Static_assert((int)MAX_COLUMNS >= (int)MAX_PATTERN_VERTICES, "a row has a column for each vertex");

/* Fine enough to show a hopeless search moving, and exact in a double. */
static const uint64_t PROGRESS_UNITS = 1000000000000000;

struct matching {
    bool lists, lists_embeddings, explains;
    struct question question;
    struct match_plan plan;
    json_t *described_pattern;
    struct column columns[MAX_PATTERN_VERTICES];

    struct match_query query;
    struct count subgraphs;
};

static bool begin(struct job_context *context)
{
    struct matching *matching = context->state;
    matching->lists =
        param_value(context->params, "limit") || param_value(context->params, "output");
    matching->lists_embeddings = matching->lists && param_flag(context->params, "all_embeddings");
    matching->explains = param_flag(context->params, "explain") && !context->only_estimate;
    context->args.query = &matching->query;
    context->spare_bytes = &matching->query.spare_bytes;
    if (!question_begin(context))
        return false;
    context->plans_quickly = question_is_small(&matching->question, context);
    return true;
}

static bool read_pattern(struct job_context *context)
{
    return question_read(&((struct matching *)context->state)->question, context);
}

static bool is_pinned(const struct match_search *search)
{
    for (int set = 0; set < search_set_count(search); set++)
        if (step_is_pinned(search_set(search, set)))
            return true;
    return false;
}

static bool choose_plan(struct job_context *context, struct matching *matching)
{
    const char *strategy = param_string(context->params, "strategy");
    struct plan_request request = {
        .pattern = &matching->question.pattern.shape,
        .listing = matching->lists,
        .search_only = strategy && strcmp(strategy, "search") == 0,
        .all_embeddings = matching->lists_embeddings,
        .vertices = context->graph.vertices,
        .edges = context->graph.edges,
        .directed = context->graph.directed,
        .labels = matching->question.labels,
    };
    struct job_args *args = &context->args;
    const struct pins *pins = &matching->question.pins;
    matching->query = (struct match_query){.plan = &matching->plan,
                                           .labels = request.labels,
                                           .wanted_rows = args->wanted_rows,
                                           .listed = pins->listed_count ? pins->listed : NULL,
                                           .listed_count = pins->listed_count};
    if (!plan_match(&matching->plan, &request, context->control, context->err))
        return false;
    args->listed_width = matching->lists ? (uint32_t)matching->plan.vertices : 0;
    args->may_be_short = is_pinned(&matching->plan.search) || args->wanted_rows != UINT64_MAX;
    return true;
}

/* A reply with rows describes the pattern, for whoever draws them. A kept result does not, since
 * only its rows are counted against the user. */
static bool prepare_rows(struct job_context *context, struct matching *matching)
{
    const struct named_pattern *pattern = &matching->question.pattern;
    for (int vertex = 0; vertex < pattern->shape.vertices; vertex++)
        matching->columns[vertex] =
            (struct column){pattern->names[vertex], NUMBER_UINT32, CODING_IDS};
    context->table.columns = matching->columns;
    context->table.column_count = (size_t)pattern->shape.vertices;
    if (param_value(context->params, "output") || param_flag(context->params, "async"))
        return true;
    matching->described_pattern = explain_pattern(pattern);
    return matching->described_pattern || error_no_host_memory(context->err);
}

static bool plan(struct job_context *context, struct stream *stream)
{
    struct matching *matching = context->state;
    control_report(context->control, "planning", 0, 0);
    if (!question_resolve(&matching->question, context, stream) ||
        (context->writes && !prepare_rows(context, matching)))
        return false;
    context->skips_engine = question_matches_nothing(&matching->question) || matching->explains;
    if (question_matches_nothing(&matching->question))
        return true;
    if (!choose_plan(context, matching))
        return false;
    if (!matching->explains)
        return true;
    context->explanation =
        explain_plan(&matching->plan, &matching->question.pattern, context->graph.annotations->ids);
    return context->explanation || error_no_host_memory(context->err);
}

static struct progress progress(const struct job_context *context, const void *run, double fraction)
{
    (void)run;
    return (struct progress){((struct matching *)context->state)->plan.formula ? "counting"
                                                                               : "searching",
                             (uint64_t)(fraction * (double)PROGRESS_UNITS), PROGRESS_UNITS};
}

static bool conclude(struct job_context *context, const void *own)
{
    struct matching *matching = context->state;
    const struct match_run *run = own;
    const struct formula *formula = matching->plan.formula;
    matching->subgraphs = run->subgraphs;
    return !formula || formula_evaluate(formula, run->sums, &matching->subgraphs) ||
           error_set(
               context->err, ERR_DEVICE_FAULT,
               "the engine's sums for the formula '%s' are those of no graph; use strategy=search",
               formula_name(formula));
}

static json_t *totals(const struct job_context *context, const struct matching *matching)
{
    if (matching->explains || context->is_cut_short)
        return json_object();
    struct count subgraphs = context->writes ? count_of(context->listed_rows) : matching->subgraphs;
    for (int level = 0; matching->lists_embeddings && level < matching->plan.vertices; level++)
        count_divide(&subgraphs, matching->plan.orbit_sizes[level]);
    struct count embeddings = plan_embeddings(&matching->plan, &subgraphs);
    return json_pack("{so so}", "subgraphs", reply_wide_count(&subgraphs), "embeddings",
                     reply_wide_count(&embeddings));
}

/* The state is released on another thread, so the result shares no value with it. */
static json_t *describe(const struct job_context *context)
{
    const struct matching *matching = context->state;
    const struct question *question = &matching->question;
    const char *strategy = question_matches_nothing(question) ? "none"
                           : matching->plan.formula           ? "formula"
                                                              : "search";
    bool has_output = context->writes && param_value(context->params, "output");
    json_t *result = totals(context, matching);
    json_t *rest = json_pack("{sb ss so* so* so* so*}", "induced", question->pattern.shape.induced,
                             "strategy", strategy, "complete",
                             context->writes ? json_boolean(!context->is_cut_short) : NULL,
                             "rows_written", has_output ? reply_count(context->listed_rows) : NULL,
                             "pattern", json_deep_copy(matching->described_pattern), "warnings",
                             json_deep_copy(question->warnings));
    if (json_object_update_new(result, rest) == 0)
        return result;
    json_decref(result);
    return NULL;
}

static void release(void *state)
{
    struct matching *matching = state;
    json_decref(matching->described_pattern);
    question_free(&matching->question);
}

const struct job_driver match_driver = {
    .state_bytes = sizeof(struct matching),
    .inputs = {"pattern_graph"},
    .begin = begin,
    .read = read_pattern,
    .plan = plan,
    .progress = progress,
    .conclude = conclude,
    .describe = describe,
    .release = release,
};
