/* List ranking. */
#pragma once

#include "cpu/runtime/call.h"

/* As a step of a larger call. Without weights, `ranks` may be the same array as `successors`. */
uint64_t lists_rank_bytes(uint32_t count);
bool lists_rank(struct call *call, struct list_job *job);

/* Operations of struct engine_ops. */
uint64_t cpu_rank_lists_bytes(struct engine *engine, const struct list_job *job);
bool cpu_rank_lists(struct stream *stream, struct list_job *job, struct error *err);
