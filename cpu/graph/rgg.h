/* Finds the edges of a random geometric graph, each once. */
#pragma once

#include "cpu/runtime/arrays.h"

/* Beside the edges. */
uint64_t rgg_scratch_bytes(const struct cpu_tuning *tuning, const struct generator *generator);

/* Adds the edges to `kept`, on failure too. */
bool rgg_draw(struct call *call, struct arrays *kept, const struct generator *generator,
              struct edge_block *drawn);
