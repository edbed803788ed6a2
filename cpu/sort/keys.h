/* Sorting jobs. The cpu_ functions are operations of struct engine_ops. */
#pragma once

#include "cpu/runtime/call.h"
#include "jobs/sort/sort.h"

uint64_t keys_sort_bytes(const struct cpu_tuning *tuning, enum number_type type, uint32_t count,
                         bool with_order);
bool keys_sort(struct call *call, struct sort_job *job);
