/* The updating operations of struct engine_ops. */
#pragma once

#include "graph/model.h"

struct update_cost cpu_update_bytes(struct engine *engine, struct graph *graph,
                                    const struct update_job *job);
struct graph *cpu_update(struct stream *stream, struct graph *graph, struct update_job *job,
                         struct error *err);
