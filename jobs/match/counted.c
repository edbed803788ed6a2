#include "jobs/match/counted.h"

#include "query/mask.h"
#include "query/symmetry.h"
#include "runtime/counted.h"

enum { MOST_VERTICES_NEAR_PIN = 4 };

void counted_orbits(const struct job_context *context, const struct pattern *pattern,
                    struct match_query *query)
{
    struct symmetry symmetry;
    struct colouring all;
    symmetry_start(&symmetry, pattern, context->control, &all);
    struct tally_query *tally = &query->tally;
    for (uint64_t rest = mask_below(pattern->vertices); rest; tally->columns++) {
        uint64_t orbit = symmetry_orbit(&symmetry, &all, mask_first(rest)) | (rest & -rest);
        rest &= ~orbit;
        while (orbit)
            tally->column_of[mask_take(&orbit)] = (uint8_t)tally->columns;
    }
}

/* A decomposition reads the whole graph, and needs indexes that an update throws away. */
static bool stays_near_pins(const struct job_context *context, const struct match_query *query)
{
    return step_is_pinned(search_set(&query->plan->search, 0)) &&
           (query->plan->vertices <= MOST_VERTICES_NEAR_PIN || context->graph.is_updated);
}

bool counted_offer(struct job_context *context, const struct pattern *pattern,
                   struct match_query *query, struct counted_pattern **kept)
{
    if (query->plan->formula || pattern->vertices > TERM_VERTICES ||
        (query->decomposing == IF_QUICKER && stays_near_pins(context, query)))
        return true;
    uint32_t count = larger(query->tally.columns, 1);
    struct counted_pattern *counted =
        counted_alloc(context->budget, count * sizeof *counted, context->err);
    if (!counted)
        return false;
    counted[0] = (struct counted_pattern){*pattern, NO_SUCH_VERTEX};
    for (int root = 0; query->tally.columns && root < pattern->vertices; root++)
        counted[query->tally.column_of[root]] = (struct counted_pattern){*pattern, root};
    query->counted = *kept = counted;
    query->counted_count = count;
    context->most_spare_bytes = MOST_SPARE_BYTES_TO_DECOMPOSE;
    return true;
}
