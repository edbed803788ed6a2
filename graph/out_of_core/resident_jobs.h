/* Jobs that need their graph on the engine, and so are refused on an out-of-core one. */
#pragma once

#include "graph/out_of_core/graph.h"

/* What `cost` says of a resident graph. For an out-of-core one, a budget under which it would be
 * resident and the job would fit beside it; which is more than the engine's. */
uint64_t resident_job_bytes(struct engine *engine, const struct graph *graph, job_cost *cost,
                            const void *job);
/* False for an out-of-core graph, with that figure in `err`. */
bool check_resident(struct engine *engine, const struct graph *graph, job_cost *cost,
                    const void *job, struct error *err);

/* Puts these operations in the wrapper's table. */
void wrap_resident_jobs(struct engine_ops *ops);
