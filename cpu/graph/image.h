/* The operations of struct engine_ops that take a graph out of the engine and back. */
#pragma once

#include "graph/model.h"

struct graph_image *cpu_to_image(struct stream *stream, const struct graph *graph,
                                 struct budget *budget, struct error *err);
uint64_t cpu_from_image_bytes(struct engine *engine, const struct graph_image *image);
struct graph *cpu_from_image(struct stream *stream, const struct graph_image *image,
                             struct error *err);
