/* What both engines decide alike about a search. */
#pragma once

#include "jobs/match/match.h"

struct graph;

struct search_needs {
    bool labels;
    bool either_way; /* Neighbours other than the ends of the arcs that leave. */
};

struct search_needs search_needs_of(const struct match_query *query);

/* Whether it reads the version's own adjacency, in the graph's own numbering, and not the indexes
 * in degree order. `has_indexes` says that the graph has all of those that it would need. */
bool search_uses_own_adjacency(const struct graph *graph, const struct match_query *query,
                               bool has_indexes);

/* Of the pin list that starts at `first`. The lists lie end to end, so this leads to the next. */
uint32_t search_list_length(const struct match_search *search, uint32_t first);

/* Adds all of the plan that decides what a piece means. */
uint64_t fingerprint_add_search(uint64_t fingerprint, const struct match_search *search);
