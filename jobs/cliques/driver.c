/* To the engines and the cluster this is a match, whose summation asks for cliques of every size.
 */
#include "jobs/cliques/leaves.h"
#include "jobs/match/match.h"
#include "jobs/match/progress.h"
#include "jobs/small_table.h"
#include "protocol/params.h"
#include "query/formula.h"
#include "runtime/counted.h"

struct counting {
    struct match_plan plan;
    struct match_query query;
};

static bool begin(struct job_context *context)
{
    struct counting *counting = context->state;
    uint32_t max_size = (uint32_t)param_integer(context->params, "max_size", INT32_MAX);
    counting->plan.formula = formula_for_every_clique(max_size, &counting->plan.summation);
    counting->query.plan = &counting->plan;
    context->args.query = &counting->query;
    context->spare_bytes = &counting->query.spare_bytes;
    return true;
}

static struct progress progress(const struct job_context *context, const void *run, double fraction)
{
    (void)context, (void)run;
    return match_progress("counting", fraction);
}

/* `counts` has room for the digits of one after them all. */
static bool make_table(struct job_context *context, uint64_t *counts, uint32_t largest,
                       uint32_t words)
{
    char *digits = (char *)(counts + ((size_t)largest + 1) * words);
    if (!small_table_open(context, largest, (size_t)largest * words * WORD_DIGITS))
        return false;
    for (uint32_t size = 1; size <= largest; size++) {
        if (!control_check(context->control, context->err))
            return false;
        small_table_add_number(context, size);
        small_table_add_digits(context,
                               count_spend_on_digits(counts + (size_t)size * words, words, digits));
    }
    return true;
}

static bool conclude(struct job_context *context, const void *run)
{
    const struct leaf_table *table = ((const struct match_run *)run)->leaves;
    struct leaves_extent extent = leaves_extent_of(table);
    uint32_t max_size = ((struct counting *)context->state)->plan.summation.size;
    if (extent.held == MOST_HELD && max_size > MOST_HELD)
        return error_set(context->err, ERR_TOO_LARGE,
                         "the graph's cliques overlap too deeply to count those of over %d "
                         "vertices; give a 'max_size' of at most that",
                         MOST_HELD);
    uint32_t largest = smaller(larger(extent.vertices, context->graph.vertices > 0), max_size);
    /* There are under 2^128 leaves, and each has at most 2^pivots or pivots^size cliques. */
    uint32_t words = 3 + smaller(extent.pivots, (uint64_t)largest * bit_width(extent.pivots)) / 64;
    size_t count_bytes = ((size_t)largest + 1) * words * sizeof(uint64_t);
    uint64_t *counts =
        counted_alloc(context->budget, count_bytes + (size_t)words * WORD_DIGITS + 1, context->err);
    bool ok = counts;
    for (uint32_t column = extent.pivots + 1; ok && column-- > 0;) {
        leaves_expand(table, column, largest + 1, words, counts);
        ok = control_check(context->control, context->err);
    }
    if (ok && largest) /* The engines pass over a root that has no members. */
        counts[words] = context->graph.vertices;
    ok = ok && make_table(context, counts, largest, words);
    counted_free(counts);
    return ok;
}

static json_t *describe(const struct job_context *context)
{
    (void)context;
    return json_object();
}

const struct job_driver cliques_driver = {
    .state_bytes = sizeof(struct counting),
    .begin = begin,
    .progress = progress,
    .conclude = conclude,
    .describe = describe,
};
