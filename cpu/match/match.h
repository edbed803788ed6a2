/* The matching operations of struct engine_ops. */
#pragma once

#include "graph/model.h"

uint64_t cpu_match_bytes(struct engine *engine, struct graph *graph,
                         const struct match_query *query);
struct match_run *cpu_match_prepare(struct stream *stream, struct graph *graph,
                                    const struct match_query *query, struct error *err);
bool cpu_match_run(struct stream *stream, struct match_run *run, struct match_rows *rows,
                   struct error *err);
bool cpu_match_take(struct stream *stream, struct match_run *run, const struct match_piece *piece,
                    struct error *err);
bool cpu_match_split(struct stream *stream, struct match_run *run, struct match_piece *piece,
                     struct error *err);
void cpu_match_free(struct stream *stream, struct match_run *run);
