#include "jobs/match/counted.h"
#include "jobs/match/explain.h"
#include "jobs/match/progress.h"
#include "jobs/match/question.h"
#include "jobs/match/tally.h"
#include "jobs/reply_values.h"
#include "protocol/params.h"
#include "query/decompose/decomposition.h"
#include "runtime/counted.h"

enum { LEADING_COLUMNS = TALLY_SUBGRAPHS_COLUMN + 1 };

_Static_assert(MAX_COLUMNS >= LEADING_COLUMNS + (int)MAX_PATTERN_VERTICES,
               "a row has a column for each vertex");

enum strategy { BY_ANY_MEANS, BY_SEARCH, BY_DECOMPOSITION };
static const char *const strategies[] = {"auto", "search", "decomposition", NULL};

struct matching {
    bool lists, lists_embeddings, tallies, explains, has_decomposed;
    struct question question;
    struct match_plan plan;
    json_t *described_pattern;
    struct column columns[MAX_COLUMNS];
    struct counted_pattern *counted;

    struct match_query query;
    struct count subgraphs;
};

static bool check_paging(const struct job_context *context, bool tallies)
{
    const json_t *params = context->params;
    if (tallies && param_value(params, "limit"))
        return error_set(context->err, ERR_INVALID_PARAMS,
                         "'limit' lists matches, and 'per' counts them; use 'top' for fewer rows");
    return tallies || !(param_value(params, "top") || param_value(params, "offset")) ||
           error_set(context->err, ERR_INVALID_PARAMS,
                     "'top' and 'offset' apply to the rows of per=vertex; use 'limit' to list "
                     "some matches");
}

static bool begin(struct job_context *context)
{
    struct matching *matching = context->state;
    matching->tallies = param_value(context->params, "per");
    matching->lists = !matching->tallies && (param_value(context->params, "limit") ||
                                             param_value(context->params, "output"));
    matching->lists_embeddings = matching->lists && param_flag(context->params, "all_embeddings");
    matching->explains = param_flag(context->params, "explain") && !context->only_estimate;
    context->args.query = &matching->query;
    context->spare_bytes = &matching->query.spare_bytes;
    if (!check_paging(context, matching->tallies) || !question_begin(context))
        return false;
    context->plans_quickly = !matching->tallies && question_is_small(&matching->question, context);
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
    enum strategy strategy = param_word(context->params, "strategy", strategies, BY_ANY_MEANS);
    struct plan_request request = {
        .pattern = &matching->question.pattern.shape,
        .listing = matching->lists || matching->tallies,
        .search_only = strategy != BY_ANY_MEANS,
        .all_embeddings = matching->lists_embeddings,
        .wants_few_rows = matching->lists && context->args.wanted_rows < MANY_ROWS,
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
    args->may_be_short =
        is_pinned(&matching->plan.search) || args->wanted_rows != UINT64_MAX || matching->explains;

    struct match_query *query = &matching->query;
    if (matching->tallies) {
        counted_orbits(context, request.pattern, query);
        if (!flat_places(&context->graph, &query->tally.places))
            return false;
    }
    query->decomposing = strategy == BY_DECOMPOSITION ? IF_POSSIBLE : IF_QUICKER;
    if (!matching->lists && strategy != BY_SEARCH &&
        !counted_offer(context, request.pattern, query, &matching->counted))
        return false;
    query->only_plans = matching->explains;
    query->tally.columns *= !matching->explains;
    return true;
}

/* A reply with rows describes the pattern, for whoever draws them. A kept result does not, since
 * only its rows are counted against the user. */
static bool describe_pattern(struct job_context *context, struct matching *matching)
{
    if (param_value(context->params, "output") || param_flag(context->params, "async"))
        return true;
    matching->described_pattern = explain_pattern(&matching->question.pattern);
    return matching->described_pattern || error_no_host_memory(context->err);
}

static bool prepare_tally(struct job_context *context, struct matching *matching)
{
    const struct named_pattern *pattern = &matching->question.pattern;
    memcpy(matching->columns, context->table.columns, LEADING_COLUMNS * sizeof(struct column));
    for (int vertex = 0; vertex < pattern->shape.vertices; vertex++) {
        const char *name = pattern->names[vertex];
        for (int i = 0; i < LEADING_COLUMNS; i++)
            if (strcmp(name, matching->columns[i].name) == 0)
                return error_set(context->err, ERR_INVALID_PARAMS,
                                 "the rows have a column %s of their own; give the pattern's "
                                 "vertex another name",
                                 quote_string(name).text);
        matching->columns[LEADING_COLUMNS + vertex] = (struct column){name, NUMBER_UINT64};
    }
    context->table.columns = matching->columns;
    context->table.column_count = LEADING_COLUMNS + (size_t)pattern->shape.vertices;
    return describe_pattern(context, matching);
}

static bool explain(struct job_context *context, const struct decomposition *decomposition)
{
    const struct matching *matching = context->state;
    context->explanation = decomposition
                               ? explain_decomposition(&matching->plan, decomposition)
                               : explain_plan(&matching->plan, &matching->question.pattern,
                                              context->graph.annotations->ids);
    return context->explanation || error_no_host_memory(context->err);
}

static bool prepare_rows(struct job_context *context, struct matching *matching)
{
    const struct named_pattern *pattern = &matching->question.pattern;
    for (int vertex = 0; vertex < pattern->shape.vertices; vertex++)
        matching->columns[vertex] =
            (struct column){pattern->names[vertex], NUMBER_UINT32, CODING_IDS};
    context->table.columns = matching->columns;
    context->table.column_count = (size_t)pattern->shape.vertices;
    return describe_pattern(context, matching);
}

static bool plan(struct job_context *context, struct stream *stream)
{
    struct matching *matching = context->state;
    control_report(context->control, "planning", 0, 0);
    if (!question_resolve(&matching->question, context, stream) ||
        (context->writes && !(matching->tallies ? prepare_tally : prepare_rows)(context, matching)))
        return false;
    context->skips_engine = question_matches_nothing(&matching->question);
    if (context->skips_engine)
        return true;
    if (!choose_plan(context, matching))
        return false;
    context->skips_engine = matching->explains && !matching->query.counted_count;
    return !context->skips_engine || explain(context, NULL);
}

static struct progress progress(const struct job_context *context, const void *run, double fraction)
{
    bool searches = !((const struct matching *)context->state)->plan.formula &&
                    !((const struct match_run *)run)->decomposition;
    return match_progress(searches ? "searching" : "counting", fraction);
}

static bool conclude(struct job_context *context, const void *own)
{
    struct matching *matching = context->state;
    const struct match_run *run = own;
    const struct formula *formula = matching->plan.formula;
    matching->subgraphs = run->subgraphs;
    matching->has_decomposed = run->decomposition;
    if (matching->explains)
        return explain(context, run->decomposition);
    if (run->decomposition && !matching->tallies)
        return decomposition_result(run->decomposition, run->totals, 0, &matching->subgraphs) ||
               error_set(context->err, ERR_DEVICE_FAULT,
                         "the engine's sums are those of no graph; use strategy=search");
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
    struct count subgraphs = matching->lists ? count_of(context->listed_rows) : matching->subgraphs;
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
                           : matching->has_decomposed         ? "decomposition"
                                                              : "search";
    bool has_listed = context->writes && matching->lists;
    bool has_output = has_listed && param_value(context->params, "output");
    json_t *result = totals(context, matching);
    json_t *rest =
        json_pack("{sb ss so* so* so* so*}", "induced", question->pattern.shape.induced, "strategy",
                  strategy, "complete", has_listed ? json_boolean(!context->is_cut_short) : NULL,
                  "rows_written", has_output ? reply_count(context->listed_rows) : NULL, "pattern",
                  json_deep_copy(matching->described_pattern), "warnings",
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
    counted_free(matching->counted);
    question_free(&matching->question);
}

const struct job_driver match_driver = {
    .state_bytes = sizeof(struct matching),
    .inputs = {"pattern_graph"},
    .how_to_get_rows = "leave out explain",
    .begin = begin,
    .read = read_pattern,
    .plan = plan,
    .progress = progress,
    .conclude = conclude,
    .describe = describe,
    .release = release,
};
