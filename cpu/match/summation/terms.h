/* The sums that have one term for each edge or each vertex, stars and books among them. */
#pragma once

#include "cpu/match/summation/stage.h"

uint64_t terms_bytes(const struct cpu_tuning *tuning, struct summation_query query,
                     uint32_t vertices);
/* Does nothing once the call has failed. */
void terms_start(struct call *call, struct arrays *arrays, const struct summation_input *input,
                 struct stage *stage);
