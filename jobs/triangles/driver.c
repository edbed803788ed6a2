#include "jobs/driver.h"

#include "jobs/reply_values.h"
#include "jobs/triangles/triangles.h"
#include "protocol/params.h"

/* Indexed by their enums. The method lets no other word through. */
static const char *const strategies[] = {"auto", "one-phase", "two-phase", "bitmap", NULL};
static const char *const orientations[] = {"auto", "id", "degree", NULL};
static const char *const details[] = {"graph", "vertex", "edge", NULL};

struct counting {
    struct triangle_query query;
    struct triangle_run outcome;
};

static bool begin(struct job_context *context)
{
    struct triangle_query *query = context->args.query =
        &((struct counting *)context->state)->query;
    query->strategy = param_word(context->params, "strategy", strategies, STRATEGY_AUTO);
    query->orientation = param_word(context->params, "orientation", orientations, ORIENT_AUTO);
    query->per = param_word(context->params, "per", details, PER_GRAPH);
    context->resolves = context->args.needs_resident_graph = query->per != PER_GRAPH;
    return true;
}

static bool resolve(struct job_context *context)
{
    return flat_places(&context->graph, &((struct counting *)context->state)->query.places);
}

static struct progress progress(const struct job_context *context, const void *run, double fraction)
{
    (void)context;
    uint64_t units = ((const struct triangle_run *)run)->units;
    return (struct progress){"counting", (uint64_t)(fraction * (double)units), units};
}

static bool conclude(struct job_context *context, const void *run)
{
    ((struct counting *)context->state)->outcome = *(const struct triangle_run *)run;
    return true;
}

static json_t *describe(const struct job_context *context)
{
    const struct triangle_run *outcome = &((struct counting *)context->state)->outcome;
    return json_pack("{so ss ss}", "triangles", reply_count(outcome->triangles), "strategy",
                     strategies[outcome->query.strategy], "orientation",
                     orientations[outcome->query.orientation]);
}

static uint64_t live_total(const void *run)
{
    return ((const struct triangle_run *)run)->triangles;
}

const struct job_driver triangles_driver = {
    .state_bytes = sizeof(struct counting),
    .how_to_get_rows = "add per=vertex or per=edge",
    .begin = begin,
    .resolve = resolve,
    .progress = progress,
    .conclude = conclude,
    .describe = describe,
    .live_total = live_total,
};
