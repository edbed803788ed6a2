/* Chooses where a job or an update runs: on the resident graph, in blocks, or not at all. */
#pragma once

#include "graph/model.h"

/* The least room in which a graph of these sizes is resident. */
uint64_t room_for_resident(struct engine *engine, const struct graph_image *sizes);
/* Whether the plainest query of any job would run on `graph` in blocks. */
bool any_job_runs_in_blocks(struct engine *engine, struct graph *graph);

void wrap_jobs(struct engine_ops *ops);
