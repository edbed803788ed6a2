/* Operations of struct engine_ops. */
#pragma once

#include "gpu/stream.cuh"

struct update_cost gpu_update_bytes(struct engine *engine, struct graph *graph,
                                    const struct update_job *job);
struct graph *gpu_update(struct stream *stream, struct graph *graph, struct update_job *job,
                         struct error *err);
