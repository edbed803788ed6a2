/* List ranking. */
#pragma once

#include "cpu/runtime/call.h"
#include "jobs/rank_list/rank_list.h"

/* As a step of a larger call. Without weights, `ranks` may be the same array as `successors`. */
uint64_t lists_rank_bytes(uint32_t count);
bool lists_rank(struct call *call, const struct graph *graph, struct list_job *job);
