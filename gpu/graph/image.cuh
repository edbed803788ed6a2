/* A graph's adjacency to the host and back. The functions are operations of struct engine_ops. */
#pragma once

#include "gpu/stream.cuh"

struct graph_image *gpu_to_image(struct stream *stream, const struct graph *graph,
                                 struct budget *budget, struct error *err);
uint64_t gpu_from_image_bytes(struct engine *engine, const struct graph_image *image);
struct graph *gpu_from_image(struct stream *stream, const struct graph_image *image,
                             struct error *err);
