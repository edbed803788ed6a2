/* Filters a search's candidates; see query/filter.h. */
#pragma once

#include "gpu/match/search/trie.cuh"

extern "C" {
#include "jobs/match/filter.h"
}

/* Returns each vertex's roles, in an array that it adds to `kept`, and fills in `report`. Waits. */
const uint64_t *filter_candidates(struct gpu_stream *stream, const struct search_graph *graph,
                                  const struct pattern *pattern, struct arrays *kept,
                                  struct role_report *report);
