/* The PageRank functions of graph/out_of_core/graph.h. */
#pragma once

#include "gpu/stream.cuh"

uint64_t gpu_out_of_core_pagerank_bytes(struct engine *engine, struct graph *graph,
                                        const struct pagerank_query *query);
struct pagerank_run *gpu_out_of_core_pagerank_prepare(struct stream *stream, struct graph *graph,
                                                      const struct pagerank_query *query,
                                                      struct error *err);
bool gpu_out_of_core_pagerank_run(struct stream *stream, struct pagerank_run *run,
                                  struct error *err);
bool gpu_out_of_core_pagerank_rows(struct stream *stream, struct pagerank_run *run,
                                   struct pagerank_rows *rows, struct error *err);
void gpu_out_of_core_pagerank_free(struct stream *stream, struct pagerank_run *run);
