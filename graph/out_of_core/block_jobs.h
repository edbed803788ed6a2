/* Triangles and PageRank, which run in blocks on an out-of-core graph, and on a resident one if
 * their indexes could never fit beside it. */
#pragma once

#include "graph/model.h"

bool counts_in_blocks(struct engine *engine, struct graph *graph,
                      const struct triangle_query *query);

/* Puts these operations in the wrapper's table. */
void wrap_block_jobs(struct engine_ops *ops);
