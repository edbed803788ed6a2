/* The table of a finished PageRank job. */
#pragma once

#include "cpu/pagerank/sweep.h"

uint64_t score_rows_bytes(const struct cpu_tuning *tuning, uint32_t vertices, bool precise);
bool score_rows_fill(struct call *call, const struct sweep *sweep, struct id_places places,
                     const struct chunk *rows);
