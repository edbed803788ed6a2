/* PageRank jobs. The functions are operations of struct engine_ops. */
#pragma once

#include "graph/model.h"

uint64_t cpu_pagerank_bytes(struct engine *engine, struct graph *graph,
                            const struct pagerank_query *query);
struct pagerank_run *cpu_pagerank_prepare(struct stream *stream, struct graph *graph,
                                          const struct pagerank_query *query, struct error *err);
bool cpu_pagerank_run(struct stream *stream, struct pagerank_run *run, struct error *err);
bool cpu_pagerank_rows(struct stream *stream, struct pagerank_run *run, struct pagerank_rows *rows,
                       struct error *err);
void cpu_pagerank_free(struct stream *stream, struct pagerank_run *run);
