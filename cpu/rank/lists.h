/* List ranking. The functions are operations of struct engine_ops. */
#pragma once

#include "graph/engine.h"

uint64_t cpu_rank_lists_bytes(struct engine *engine, const struct list_job *job);
bool cpu_rank_lists(struct lane *lane, struct list_job *job, struct error *err);
