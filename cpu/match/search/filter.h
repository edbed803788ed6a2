/* Filters a search's candidates; see query/filter.h. */
#pragma once

#include "cpu/match/search/view.h"
#include "jobs/match/filter.h"

/* Returns each vertex's roles, in an array that it adds to `arrays`, and fills in `report`. The
 * view must have the lists of EITHER_WAY. `listed` is as in the query, but in the view's numbering.
 * NULL if the call has failed. */
const uint64_t *filter_candidates(struct call *call, struct arrays *arrays,
                                  const struct search_view *view, const struct pattern *pattern,
                                  const uint32_t *listed, struct role_report *report);
