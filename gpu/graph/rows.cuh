/* Builds a graph from rows whose ids and weights are still as they were read. */
#pragma once

#include "gpu/graph/graph.cuh"

extern "C" {
#include "graph/rows.h"
}

uint64_t gpu_build_rows_bytes(struct engine *engine, const struct edge_list *edges,
                              const struct row_work *work);
struct graph *gpu_build_rows(struct stream *stream, const struct edge_list *edges,
                             struct row_work *work, struct error *err);
