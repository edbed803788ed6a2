/* 4-cycles, their weighted sums and 5-cycles, from counts of wedges. */
#pragma once

#include "cpu/match/indexes.h"
#include "cpu/match/summation/stage.h"

/* Reads only the sizes in `dag`, which may be bounds. */
uint64_t cycles_bytes(const struct cpu_tuning *tuning, struct summation_query query,
                      const struct csr *dag, uint64_t spare_bytes);
/* Does nothing once the call has failed. */
void cycles_start(struct call *call, struct arrays *arrays, const struct summation_input *input,
                  const struct ordered_csr *ordered, struct stage *stage);
