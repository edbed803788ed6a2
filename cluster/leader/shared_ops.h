/* The operations of struct engine_ops for the jobs that can be shared. A slice of a shared job may
 * end with nothing to show, where rank 0 has no piece and waits for the others. */
#pragma once

#include "graph/model.h"

uint64_t leader_triangles_bytes(struct engine *engine, struct graph *graph,
                                const struct triangle_query *query);
struct triangle_run *leader_triangles_prepare(struct stream *stream, struct graph *graph,
                                              const struct triangle_query *query,
                                              struct error *err);
/* `end` must be run->units. */
bool leader_triangles_run(struct stream *stream, struct triangle_run *run, uint64_t *next,
                          uint64_t end, struct error *err);
bool leader_triangles_rows(struct stream *stream, struct triangle_run *run,
                           struct triangle_rows *rows, struct error *err);
void leader_triangles_free(struct stream *stream, struct triangle_run *run);

uint64_t leader_match_bytes(struct engine *engine, struct graph *graph,
                            const struct match_query *query);
struct match_run *leader_match_prepare(struct stream *stream, struct graph *graph,
                                       const struct match_query *query, struct error *err);
bool leader_match_run(struct stream *stream, struct match_run *run, struct match_rows *rows,
                      struct error *err);
void leader_match_free(struct stream *stream, struct match_run *run);

uint64_t leader_pagerank_bytes(struct engine *engine, struct graph *graph,
                               const struct pagerank_query *query);
struct pagerank_run *leader_pagerank_prepare(struct stream *stream, struct graph *graph,
                                             const struct pagerank_query *query, struct error *err);
bool leader_pagerank_run(struct stream *stream, struct pagerank_run *run, struct error *err);
bool leader_pagerank_rows(struct stream *stream, struct pagerank_run *run,
                          struct pagerank_rows *rows, struct error *err);
void leader_pagerank_free(struct stream *stream, struct pagerank_run *run);
