/* Puts a finished count's totals in the order of the table, and copies out the rows asked for. */
#pragma once

#include "cpu/triangles/dag.h"

/* The scratch of each function. `rows->count` is at least 1. */
uint64_t vertex_rows_bytes(const struct cpu_tuning *tuning, uint32_t vertices);
bool vertex_rows_fill(struct call *call, const struct dag *dag, const uint64_t *per_vertex,
                      uint64_t triangles, struct id_places places, const struct chunk *rows);

uint64_t edge_rows_bytes(const struct cpu_tuning *tuning, uint64_t edges);
bool edge_rows_fill(struct call *call, const struct cpu_graph *graph, const struct dag *dag,
                    const uint32_t *per_edge, struct id_places places, const struct chunk *rows);
