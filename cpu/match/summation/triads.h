/* Counts a triangle with labels, arcs or lists of pins (query/triad.h). */
#pragma once

#include "cpu/match/summation/stage.h"

uint64_t triads_bytes(const struct cpu_tuning *tuning, uint32_t vertices, uint64_t spare_bytes);
void triads_start(struct call *call, struct arrays *arrays, const struct summation_input *input,
                  struct stage *stage);
