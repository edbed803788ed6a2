/* The operations of struct engine_ops that take a graph out of the engine and back. */
#pragma once

#include "graph/model.h"

struct graph_image *cpu_graph_save(struct stream *stream, const struct graph *graph,
                                   struct budget *budget, struct error *err);
uint64_t cpu_restore_bytes(struct engine *engine, const struct graph_image *image);
struct graph *cpu_restore(struct stream *stream, const struct graph_image *image,
                          struct error *err);
