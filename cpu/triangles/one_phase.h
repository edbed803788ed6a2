/* STRATEGY_ONE_PHASE: picks each edge's method on coming to it. */
#pragma once

#include "cpu/triangles/counter.h"

/* Counts at the dag's edges [begin, end). */
void one_phase_count(struct counter *counter, uint64_t begin, uint64_t end);
