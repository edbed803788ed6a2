/* The sort for disordered keys: stable, parallel, and most significant digit first. */
#pragma once

#include "cpu/runtime/call.h"
#include "cpu/sort/columns.h"

uint64_t buckets_bytes(const struct cpu_tuning *tuning, uint64_t count);

/* Sorts items [begin, end) of `home`, and leaves rubbish in the same part of `spare`. */
bool buckets_sort(struct call *call, const struct columns *home, const struct columns *spare,
                  uint64_t begin, uint64_t end);
