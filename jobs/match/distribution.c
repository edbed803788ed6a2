#include "jobs/distribution.h"

#include "jobs/cliques/leaves.h"
#include "jobs/match/match.h"
#include "query/formula.h"

#include <assert.h>

/* The plan travels with the query, which spares a short job two collectives. */
struct match_copy {
    struct match_query query;
    struct match_plan plan;
    uint32_t formula;
    struct labels labels;
};

static_assert(sizeof(struct match_copy) <= MAX_QUERY_BYTES, "it travels in a command");

static void copy(void *to, const void *asked, struct partition partition)
{
    (void)partition;
    const struct match_query *query = asked;
    struct match_copy *copied = to;
    *copied = (struct match_copy){*query, *query->plan, formula_number(query->plan->formula)};
    copied->query.is_distributed = true;
    if (query->labels)
        copied->labels = *query->labels;
}

static void ship(void *to, const struct graph *graph, struct shipper *shipper)
{
    struct match_copy *copied = to;
    struct labels *labels = &copied->labels;
    labels->of_vertex =
        shipper->ship(shipper, labels->of_vertex, graph->vertices * sizeof(uint32_t));
    labels->sizes = shipper->ship(shipper, labels->sizes, labels->count * sizeof(uint32_t));
    copied->query.listed =
        shipper->ship(shipper, copied->query.listed, copied->query.listed_count * sizeof(uint32_t));
    copied->query.counted =
        shipper->ship(shipper, copied->query.counted,
                      copied->query.counted_count * sizeof *copied->query.counted);
    if (shipper->partition.rank == 0) /* Its run may be under way, on the originals. */
        return;
    copied->query.tally.places = (struct id_places){0};
    copied->plan.formula = formula_numbered(copied->formula);
    copied->query.plan = &copied->plan;
    copied->query.labels = copied->query.labels ? labels : NULL;
}

static const void *results(const struct run *run, size_t *bytes)
{
    const struct leaf_table *table = ((const struct match_run *)run)->leaves;
    if (!table)
        return run;
    *bytes = leaves_bytes(table->rows, table->columns);
    return table;
}

/* A rank's own sums may wrap round, but those of all do not. */
static void add(struct run *to, const struct run *from)
{
    struct match_run *total = (struct match_run *)to;
    const struct match_run *part = (const struct match_run *)from;
    if (total->leaves) {
        leaves_add(total->leaves, (const struct leaf_table *)from);
        return;
    }
    count_add(&total->subgraphs, &part->subgraphs);
    for (int sum = 0; sum < FORMULA_SUMS; sum++)
        count_add(&total->sums[sum], &part->sums[sum]);
    for (int i = 0; i < MAX_TOTALS; i++)
        total->totals[i] += part->totals[i];
}

const struct job_distribution match_distribution = {
    sizeof(struct match_copy), copy, ship, sizeof(struct match_run), add, .has_unknown_cost = true,
    .results = results};

extern const struct job_distribution census_distribution
    __attribute__((alias("match_distribution")));
extern const struct job_distribution cliques_distribution
    __attribute__((alias("match_distribution")));
