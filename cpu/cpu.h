/* The engine that needs no GPU: a pool of threads, and vector instructions chosen at run time. */
#pragma once

#include "graph/model.h"

struct cpu_tuning;

/* A `budget` of 0 means half of the host's memory. GQD_TUNING in the environment may override some
 * settings: see cpu/tuning.h. Returns NULL with `err` set on failure. */
struct engine *cpu_engine_open(uint64_t budget, struct error *err);
/* Likewise, but with exactly these settings. */
struct engine *cpu_engine_open_tuned(uint64_t budget, const struct cpu_tuning *tuning,
                                     struct error *err);
