/* The synthetic graphs of graph/generator.h. Both are operations of struct engine_ops. */
#pragma once

#include "graph/model.h"

uint64_t cpu_generate_bytes(struct engine *engine, const struct generator *generator);
struct graph *cpu_generate(struct stream *stream, const struct generator *generator,
                           struct error *err);
