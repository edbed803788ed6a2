/* Lets an engine take graphs that are too large for its memory: see graph/out_of_core/graph.h.
 *
 * Where a graph lives follows from its sizes and the budgets, never from what else is in memory, so
 * ranks with equal budgets agree. An out-of-core graph shares its image with to_image() and
 * from_image(). For a job that cannot run on one, a *_bytes function gives a budget under which it
 * could. */
#pragma once

#include "graph/model.h"

/* Under a smaller budget, blocks would be so many that a refusal serves the user better. */
#define LEAST_OUT_OF_CORE_BYTES (UINT64_C(64) << 20)

/* Wraps the operations of `engine` in place and returns it, so streams, resident graphs and indexes
 * stay its own. `host_memory` must outlive it. If its budget is below `least_bytes`, this only sets
 * engine->out_of_core to NULL. If `engine` is NULL, returns NULL and leaves `err` alone; on any
 * other failure, closes it. */
struct engine *residency_wrap_from(uint64_t least_bytes, struct engine *engine,
                                   struct budget *host_memory, struct error *err);
/* From LEAST_OUT_OF_CORE_BYTES, or from $GQD_LEAST_HOSTING_BYTES, which is for tests. */
struct engine *residency_wrap(struct engine *engine, struct budget *host_memory, struct error *err);
