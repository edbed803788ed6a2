/* The general search: counts or lists any pattern by following its plan. */
#pragma once

#include "cpu/graph/graph.h"
#include "jobs/match/match.h"

struct search;

/* Indexes included. Never blocks. */
uint64_t search_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                      const struct match_query *query);
/* The search lives in `arrays`. NULL if the call has failed. */
struct search *search_start(struct call *call, struct arrays *arrays, struct cpu_graph *graph,
                            const struct match_query *query);
/* Sets `finished` and `subgraphs` in `run`. */
bool search_slice(struct call *call, struct search *search, struct chunk *rows,
                  struct match_run *run);
/* A guess, from 0 to 1. */
double search_done(const struct search *search);

/* For a distributed search, which starts with no work. Taking is false if the piece brings none. */
uint64_t search_fingerprint(const struct search *search, const struct graph *graph);
bool search_take(struct search *search, const struct job_piece *piece);
void search_split(struct search *search, struct job_piece *piece);
