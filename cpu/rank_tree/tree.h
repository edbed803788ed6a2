/* Rooting a forest. The functions are operations of struct engine_ops. */
#pragma once

#include "graph/model.h"

uint64_t cpu_rank_tree_bytes(struct engine *engine, struct graph *graph);
bool cpu_rank_tree(struct stream *stream, struct graph *graph, struct tree_job *job,
                   struct error *err);
