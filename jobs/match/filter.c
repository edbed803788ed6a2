#include "jobs/match/filter.h"

#include <math.h>

enum {
    /* A smaller pattern has few orders, and little that a filter could rule out. */
    FEWEST_VERTICES = 5,
    FEWEST_BARE_VERTICES = 7,
    /* A search that cannot start again must be likely to gain. */
    FEWEST_VERTICES_TO_FILTER_FIRST = 8,
};

static bool is_bare(const struct pattern *pattern)
{
    for (int vertex = 0; vertex < pattern->vertices; vertex++)
        if (pattern->labels[vertex] != NO_LABEL || pattern->pins[vertex] != NO_PIN ||
            pattern->lists[vertex].count || pattern->arcs[vertex])
            return false;
    return true;
}

static bool is_likely_to_gain(const struct pattern *pattern)
{
    int labelled = 0;
    for (int vertex = 0; vertex < pattern->vertices; vertex++) {
        if (pattern->pins[vertex] != NO_PIN)
            return false;
        labelled += pattern->labels[vertex] != NO_LABEL;
    }
    return pattern->vertices >= FEWEST_VERTICES_TO_FILTER_FIRST &&
           2 * labelled >= pattern->vertices;
}

static enum filter_time time_for(const struct match_query *query, bool has_patience)
{
    const struct pattern *pattern = &query->plan->search.pattern;
    if (pattern->vertices < 2)
        return FILTER_NEVER;
    if (!has_patience)
        return FILTER_FIRST;
    /* Ranks must agree on a plan before they share any work, and rows cannot be taken back. */
    bool cannot_restart =
        query->is_distributed || (query->plan->listing && query->wanted_rows >= MANY_ROWS);
    if (cannot_restart && is_likely_to_gain(pattern))
        return FILTER_FIRST;
    int fewest = is_bare(pattern) ? FEWEST_BARE_VERTICES : FEWEST_VERTICES;
    return query->is_distributed || pattern->vertices < fewest ? FILTER_NEVER : FILTER_IF_SLOW;
}

struct filter_policy filter_policy_of(const struct graph *graph, const struct match_query *query,
                                      uint64_t own_bytes, bool has_patience)
{
    /* A round reads one mask for each vertex, and writes another. */
    uint64_t bytes =
        2 * sizeof(uint64_t) * graph->vertices + sizeof(struct role_report) + own_bytes;
    enum filter_time time = time_for(query, has_patience);
    /* What a piece means must not depend on a rank's spare memory. */
    if (time == FILTER_NEVER || (!query->is_distributed && bytes > query->spare_bytes / 2))
        return (struct filter_policy){FILTER_NEVER, 0, 0, query->spare_bytes};
    uint64_t rest = minus(query->spare_bytes, bytes);
    uint64_t lists = smaller(rest / 2, query->plan->search.levels *
                                           role_list_bytes(graph->vertices, 2 * graph->edges));
    return (struct filter_policy){time, bytes + lists, lists, rest - lists};
}

double filter_patience_ms(struct filter_policy policy, const struct graph *graph,
                          uint64_t patience_us, double edges_for_as_long_again)
{
    return policy.time == FILTER_IF_SLOW
               ? (double)patience_us / 1000 * (1 + (double)graph->edges / edges_for_as_long_again)
               : INFINITY;
}
