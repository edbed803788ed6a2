/* The settings of the CPU engine. They change speed, never answers. Tests alter them so that small
 * graphs reach every path. */
#pragma once

#include "graph/engine.h"

/* Each implies those before it. */
enum vector_level { VECTORS_NONE, VECTORS_AVX2, VECTORS_AVX512 };

struct cpu_tuning {
    uint32_t threads;
    enum vector_level vectors; /* The most to use; the processor may have less. */
    double slice_ms;
    uint32_t grain;      /* Simple steps that a thread takes at a time in a parallel loop. */
    uint32_t unit_edges; /* The most edges in a unit of a triangle count. */
    /* A hub's row of bits may take this many times the bytes of its list. */
    uint32_t hub_row_factor;
    uint32_t window_ids; /* The most candidates that a search holds for one level at a time. */
};

struct cpu_tuning cpu_default_tuning(void);

/* As cpu_engine_open(). */
struct engine *cpu_engine_open_tuned(uint64_t budget, const struct cpu_tuning *tuning,
                                     struct error *err);
