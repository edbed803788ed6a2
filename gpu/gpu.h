/* The CUDA engine, as plain C. */
#pragma once

#include "graph/model.h"

/* Opens the first visible card. A `budget` of 0 means most of what it has free. `tuning` is NULL
 * or "name=value,..." from gpu/tuning.h. Returns NULL with the reason in `err`:
 * ERR_INVALID_PARAMS for a mistake in those two, and ERR_NOT_FOUND where there is no GPU that
 * works, or this build has no CUDA. */
struct engine *gpu_engine_open(uint64_t budget, const char *tuning, struct error *err);
