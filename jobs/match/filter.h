/* When a search filters its candidates (query/filter.h) and is planned again (query/replan.h). That
 * takes time linear in the graph, and most searches are over sooner. */
#pragma once

#include "jobs/match/match.h"
#include "query/replan.h"
#include "query/role_lists.h"

enum filter_time {
    FILTER_NEVER,
    FILTER_FIRST,
    /* Once it has taken as long as the filter would, unless it has listed a row. It then starts
     * again. */
    FILTER_IF_SLOW,
};

struct filter_policy {
    enum filter_time time;
    uint64_t bytes;       /* 0 if it never filters. */
    uint64_t list_bytes;  /* The part of those that is for role lists. */
    uint64_t spare_bytes; /* What that leaves of the query's. */
};

/* `own_bytes` is what the engine needs for a second plan beside the roles and their report. With no
 * patience, which is for tests, every search that has the memory filters first. */
struct filter_policy filter_policy_of(const struct graph *graph, const struct match_query *query,
                                      uint64_t own_bytes, bool has_patience);

/* How long a search runs before it filters; infinite unless that is FILTER_IF_SLOW. The engine's
 * `patience_us` is for an empty graph, and is taken again for each `edges_for_as_long_again`. */
double filter_patience_ms(struct filter_policy policy, const struct graph *graph,
                          uint64_t patience_us, double edges_for_as_long_again);
