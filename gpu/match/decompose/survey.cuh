/* What the planner of a decomposition learns from the graph. */
#pragma once

#include "gpu/match/decompose/values.cuh"

struct statistics statistics_get(struct gpu_stream *stream, struct graph *graph,
                                 const struct match_indexes &indexes);

/* In nanoseconds. Waits. */
double search_cost(struct gpu_stream *stream, const struct evaluation *evaluation,
                   const struct match_indexes &indexes, const struct prices *prices);
