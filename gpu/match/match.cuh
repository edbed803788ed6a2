/* The matching functions of the engine interface; see graph/model.h. */
#pragma once

#include "gpu/stream.cuh"

uint64_t gpu_match_bytes(struct engine *engine, struct graph *graph,
                         const struct match_query *query);
struct match_run *gpu_match_prepare(struct stream *stream, struct graph *graph,
                                    const struct match_query *query, struct error *err);
bool gpu_match_run(struct stream *stream, struct match_run *run, struct match_rows *rows,
                   struct error *err);
bool gpu_match_take(struct stream *stream, struct match_run *run, const struct match_piece *piece,
                    struct error *err);
bool gpu_match_split(struct stream *stream, struct match_run *run, struct match_piece *piece,
                     struct error *err);
void gpu_match_free(struct stream *stream, struct match_run *run);
