/* The settings of the CPU engine. They change speed, never answers. Tests alter them so that small
 * graphs reach every path. */
#pragma once

#include "graph/model.h"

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
    /* A search that has taken this long, and as long again for each 2^16 edges that a thread has,
     * filters its candidates and starts again. With 0, every search filters first. */
    uint64_t patience_us;
    /* An update compacts a version that would take this much more than its flat size. */
    uint64_t heap_percent;
    /* Above 100, the planner takes a graph's lists for longer, and so plans a small one as if
     * large. */
    uint64_t list_price_percent;
    /* For tests: about one allocation in so many fails as out of memory. 0 for none. */
    uint64_t failing_allocations;
};

struct cpu_tuning cpu_default_tuning(void);

/* Takes `slice_us`, `patience_us`, `heap_percent`, `list_price_percent` and `failing_allocations`
 * from "name=value,...", which may be NULL. Other names are passed over, since the same text tunes
 * the GPU engine. */
bool cpu_tuning_parse(struct cpu_tuning *tuning, const char *text, struct error *err);
