/* The work of the stages of a census (jobs/match/staging.h). */
#pragma once

#include "cpu/graph/graph.h"
#include "jobs/match/match.h"

struct census;

/* Indexes included. Never blocks. */
uint64_t census_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                      const struct match_query *query);
/* The census lives in `arrays`. Unless it is NULL, it needs census_end() before they are freed,
 * even if the call has failed. */
struct census *census_start(struct call *call, struct arrays *arrays, struct cpu_graph *graph,
                            const struct match_query *query);
/* Sets `finished` and `progress` in `run`, and adds to its sums. */
bool census_slice(struct call *call, struct census *census, struct match_run *run);
void census_end(struct call *call, struct census *census);

/* For a distributed census, which starts with no work. Taking is false if the piece brings none. */
uint64_t census_fingerprint(const struct census *census, const struct graph *graph);
bool census_take(struct census *census, const struct job_piece *piece);
void census_split(struct census *census, struct job_piece *piece);
