/* PageRank jobs. The functions are operations of struct engine_ops. */
#pragma once

#include "graph/engine.h"

uint64_t cpu_pagerank_bytes(struct engine *engine, struct graph *graph,
                            const struct pagerank_query *query);
struct pagerank_run *cpu_pagerank_prepare(struct lane *lane, struct graph *graph,
                                          const struct pagerank_query *query, struct error *err);
bool cpu_pagerank_run(struct lane *lane, struct pagerank_run *run, struct error *err);
bool cpu_pagerank_rows(struct lane *lane, struct pagerank_run *run, struct pagerank_rows *rows,
                       struct error *err);
void cpu_pagerank_free(struct lane *lane, struct pagerank_run *run);
