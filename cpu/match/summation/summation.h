/* The work of the stages of a summation (jobs/match/staging.h). */
#pragma once

#include "cpu/graph/graph.h"
#include "jobs/match/match.h"

struct summation;

/* Indexes included. Never blocks. */
uint64_t summation_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                         const struct match_query *query);
/* The summation lives in `arrays`. Unless it is NULL, it needs summation_end() before they are
 * freed, even if the call has failed. */
struct summation *summation_start(struct call *call, struct arrays *arrays, struct cpu_graph *graph,
                                  const struct match_query *query);
/* Sets `finished` and `progress` in `run`, and adds to its sums. */
bool summation_slice(struct call *call, struct summation *summation, struct match_run *run);
void summation_end(struct call *call, struct summation *summation);

/* For a distributed summation, which starts with no work. Taking is false if the piece brings none.
 */
uint64_t summation_fingerprint(const struct summation *summation, const struct graph *graph);
bool summation_take(struct summation *summation, const struct job_piece *piece);
void summation_split(struct summation *summation, struct job_piece *piece);
