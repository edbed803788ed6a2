/* A loaded graph as a pattern. */
#pragma once

#include "jobs/job_graph.h"
#include "query/pattern.h"

/* While planning. The graph's size must have passed pattern_check_size(); it need not be on the
 * engine. The pattern's vertices are in the order of their ids. */
bool loaded_pattern_fetch(struct named_pattern *pattern, const struct job_graph *graph,
                          struct stream *stream);
