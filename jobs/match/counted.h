/* What a match request asks of a decomposition and of a tally. */
#pragma once

#include "jobs/driver.h"
#include "jobs/match/match.h"

/* Gives `query`, which has its plan, a tally with a column for each of the pattern's orbits. */
void counted_orbits(const struct job_context *context, const struct pattern *pattern,
                    struct match_query *query);

/* Offers the pattern to the engine for a decomposition, where that could be the better way. `*kept`
 * gets what the query then points to, for counted_free(). */
bool counted_offer(struct job_context *context, const struct pattern *pattern,
                   struct match_query *query, struct counted_pattern **kept);
