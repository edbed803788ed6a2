/* A census is one decomposition of many patterns, so the engines run it as they do a match. */
#include "jobs/match/match.h"
#include "jobs/match/progress.h"
#include "jobs/small_table.h"
#include "protocol/params.h"
#include "query/decompose/decomposition.h"
#include "query/graphlets.h"
#include "runtime/counted.h"

#include <stdio.h>

enum { NAME_BYTES = 16, ROW_TEXT_BYTES = 256 };

struct taking {
    int size, first_graphlet;
    bool is_induced, is_of_triads, is_per_vertex;
    struct counted_pattern *counted;
    struct match_plan plan; /* Never run, but engines find the indexes by it. */
    struct match_query query;
    struct column columns[1 + ORBITS];
    char names[ORBITS][NAME_BYTES];
};

static bool check_triads(const struct job_context *context, const struct taking *taking)
{
    if (taking->size != 3 || taking->is_per_vertex)
        return error_set(context->err, ERR_INVALID_PARAMS,
                         "a directed census counts triads in the whole graph; leave out %s",
                         taking->is_per_vertex ? "'per'" : "'size'");
    return context->graph.directed ||
           error_set(context->err, ERR_INVALID_PARAMS,
                     "the graph %s is undirected; leave out 'directed', or load the graph with "
                     "directed=true",
                     quote_string(context->graph.name).text);
}

static void name_orbits(struct job_context *context, struct taking *taking)
{
    uint32_t orbits = (uint32_t)orbits_up_to(taking->size);
    taking->columns[0] = context->table.columns[0];
    for (uint32_t orbit = 0; orbit < orbits; orbit++) {
        snprintf(taking->names[orbit], NAME_BYTES, "o%u", orbit);
        taking->columns[1 + orbit] = (struct column){taking->names[orbit], NUMBER_UINT64};
    }
    context->table.columns = taking->columns;
    context->table.column_count = 1 + orbits;
    context->table.rows = context->graph.vertices;
    taking->query.tally = (struct tally_query){orbits, ROWS_OF_ALL};
}

static bool begin(struct job_context *context)
{
    struct taking *taking = context->state;
    const json_t *params = context->params;
    taking->size = (int)param_integer(params, "size", 3);
    taking->is_induced = !param_value(params, "induced") || param_flag(params, "induced");
    taking->is_of_triads = param_flag(params, "directed");
    taking->is_per_vertex = context->resolves = param_value(params, "per");
    taking->first_graphlet = taking->is_per_vertex ? 0 : graphlets_up_to(taking->size - 1);
    context->args.query = &taking->query;
    context->spare_bytes = &taking->query.spare_bytes;
    context->most_spare_bytes = MOST_SPARE_BYTES_TO_DECOMPOSE;
    context->needs_spare_bytes = true;
    if (taking->is_per_vertex)
        name_orbits(context, taking);
    return !taking->is_of_triads || check_triads(context, taking);
}

static bool resolve(struct job_context *context)
{
    return flat_places(&context->graph, &((struct taking *)context->state)->query.tally.places);
}

static bool read_shape(const struct job_context *context, const char *text,
                       struct counted_pattern *counted)
{
    struct named_pattern named;
    if (!pattern_parse(&named, text, context->err))
        return false;
    *counted = (struct counted_pattern){named.shape, NO_SUCH_VERTEX};
    counted->pattern.induced = ((const struct taking *)context->state)->is_induced;
    pattern_free(&named);
    return true;
}

static bool read_shapes(const struct job_context *context, struct taking *taking)
{
    bool ok = true;
    for (uint32_t i = 0; taking->is_of_triads && i < TRIADS && ok; i++)
        ok = read_shape(context, triads[i].pattern, &taking->counted[i]);
    for (int number = taking->first_graphlet;
         !taking->is_of_triads && number < graphlets_up_to(taking->size) && ok; number++) {
        const struct graphlet *graphlet = &graphlets[number];
        struct counted_pattern whole;
        ok = read_shape(context, graphlet->pattern, &whole);
        if (ok && !taking->is_per_vertex)
            taking->counted[number - taking->first_graphlet] = whole;
        for (int root = 0; ok && taking->is_per_vertex && root < graphlet->vertices; root++)
            taking->counted[graphlet->orbits[root]] = (struct counted_pattern){whole.pattern, root};
    }
    return ok;
}

static bool plan(struct job_context *context, struct stream *stream)
{
    (void)stream;
    struct taking *taking = context->state;
    struct match_query *query = &taking->query;
    query->counted_count = taking->is_of_triads ? TRIADS
                           : taking->is_per_vertex
                               ? query->tally.columns
                               : (uint32_t)(graphlets_up_to(taking->size) - taking->first_graphlet);
    query->counted = taking->counted = counted_alloc(
        context->budget, query->counted_count * sizeof *taking->counted, context->err);
    query->plan = &taking->plan;
    query->decomposing = OR_FAIL;
    query->wanted_rows = UINT64_MAX;
    if (!taking->counted || !read_shapes(context, taking))
        return false;
    struct plan_request request = {.pattern = &taking->counted[0].pattern,
                                   .search_only = true,
                                   .vertices = context->graph.vertices,
                                   .edges = context->graph.edges,
                                   .directed = context->graph.directed};
    return plan_match(&taking->plan, &request, context->control, context->err);
}

static struct progress progress(const struct job_context *context, const void *run, double fraction)
{
    (void)context;
    (void)run;
    return match_progress("counting", fraction);
}

static bool conclude(struct job_context *context, const void *own)
{
    const struct taking *taking = context->state;
    const struct match_run *run = own;
    uint32_t rows = taking->query.counted_count;
    if (taking->is_per_vertex)
        return true;
    if (!small_table_open(context, rows, (size_t)rows * (ROW_TEXT_BYTES + COUNT_DIGITS)))
        return false;
    for (uint32_t row = 0; row < rows; row++) {
        struct count subgraphs;
        if (!decomposition_result(run->decomposition, run->totals, row, &subgraphs))
            return error_set(context->err, ERR_DEVICE_FAULT,
                             "the engine's sums are those of no graph");
        char name[NAME_BYTES];
        snprintf(name, sizeof name, "G%u", (uint32_t)taking->first_graphlet + row);
        small_table_add_text(context, taking->is_of_triads ? triads[row].name : name);
        if (!taking->is_of_triads)
            small_table_add_text(context,
                                 graphlets[(uint32_t)taking->first_graphlet + row].pattern);
        small_table_add_count(context, &subgraphs);
    }
    return true;
}

static json_t *describe(const struct job_context *context)
{
    const struct taking *taking = context->state;
    return json_pack("{si sb}", "size", taking->size, "induced", taking->is_induced);
}

static void release(void *state)
{
    counted_free(((struct taking *)state)->counted);
}

const struct job_driver census_driver = {
    .state_bytes = sizeof(struct taking),
    .begin = begin,
    .resolve = resolve,
    .plan = plan,
    .progress = progress,
    .conclude = conclude,
    .describe = describe,
    .release = release,
};
