/* A count of triangles as a part of another job. */
#pragma once

#include "cpu/graph/graph.h"
#include "cpu/runtime/team.h"
#include "cpu/triangles/counter.h"

/* What a count takes beside its dag, if no rows are asked for. */
uint64_t triangles_working_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                                 struct triangle_query query);
/* NULL if the call has failed. */
struct triangle_run *triangles_start(struct call *call, struct cpu_graph *graph,
                                     struct triangle_query query);
/* The body for team_slice(), whose context is the run. */
void triangles_count_units(void *context, struct team_range units);
const struct counters *triangles_counters(const struct triangle_run *run);
void triangles_end(struct call *call, struct triangle_run *run);
