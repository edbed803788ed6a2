/* The sort for keys that are nearly in order: stable and parallel. */
#pragma once

#include "cpu/runtime/call.h"
#include "cpu/sort/columns.h"

uint64_t nearly_sort_bytes(const struct cpu_tuning *tuning, uint64_t count);

/* Positions, if any, must rise. False if the call has failed, or else with `home` untouched if the
 * keys are too far from sorted. */
bool nearly_sort(struct call *call, const struct columns *home, const struct columns *spare,
                 uint64_t count);
