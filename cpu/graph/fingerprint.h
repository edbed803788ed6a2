/* How the fingerprint of every distributed job on this engine begins. */
#pragma once

#include "graph/model.h"
#include "runtime/fingerprint.h"

/* `choices` are whatever else decides what a part of the job means. */
static inline uint64_t job_fingerprint(const char *kind, const struct graph *graph,
                                       const uint64_t *choices, size_t count)
{
    uint64_t print = fingerprint_add(fingerprint_start(kind), graph->directed);
    print = fingerprint_add(fingerprint_add(print, graph->vertices), graph->edges);
    for (size_t i = 0; i < count; i++)
        print = fingerprint_add(print, choices[i]);
    return print;
}
