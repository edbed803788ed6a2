/* The out-of-core graph on which a graph's jobs run in blocks: the graph itself if it is out of
 * core, and otherwise a copy that is one of its indexes. */
#pragma once

#include "graph/out_of_core/graph.h"

/* NULL if the copy has not been made. It never blocks. */
struct out_of_core_graph *out_of_core_peek(const struct graph *graph);

/* Makes the copy if need be: of `image`, which must have the graph's lists and is then shared, or
 * if that is NULL by saving them. NULL on failure. */
struct out_of_core_graph *out_of_core_get(struct stream *stream, struct graph *graph,
                                          const struct graph_image *image, struct error *err);

/* What the job's out-of-core implementation takes, copy or no copy. */
uint64_t out_of_core_bytes(struct engine *engine, struct job_args args);
