/* The triangle operations of struct engine_ops. */
#pragma once

#include "graph/engine.h"

uint64_t cpu_triangles_bytes(struct engine *engine, struct graph *graph,
                             const struct triangle_query *query);
struct triangle_run *cpu_triangles_prepare(struct lane *lane, struct graph *graph,
                                           const struct triangle_query *query, struct error *err);
bool cpu_triangles_run(struct lane *lane, struct triangle_run *run, uint64_t *next, uint64_t end,
                       struct error *err);
bool cpu_triangles_rows(struct lane *lane, struct triangle_run *run, struct triangle_rows *rows,
                        struct error *err);
void cpu_triangles_free(struct lane *lane, struct triangle_run *run);
