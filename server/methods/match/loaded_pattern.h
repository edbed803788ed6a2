/* A loaded graph as a pattern. */
#pragma once

#include "server/jobs/job.h"

/* In the plan stage, from job->pattern_version, whose size must have passed pattern_check_size().
 * The graph need not be on the engine. The pattern's vertices are in the order of their ids. */
bool loaded_pattern_fetch(struct named_pattern *pattern, struct job *job, struct stream *stream);
