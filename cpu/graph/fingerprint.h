/* How the fingerprint of every distributed job on this engine begins. */
#pragma once

#include "graph/model.h"
#include "runtime/fingerprint.h"

/* Far from any number that another engine is likely to start from. */
enum shared_job { SHARED_TRIANGLES = 0x637075, SHARED_SEARCH, SHARED_CENSUS, SHARED_PAGERANK };

static inline uint64_t fingerprint_with(uint64_t fingerprint, const uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fingerprint = fingerprint_add(fingerprint, values[i]);
    return fingerprint;
}

/* `choices` are whatever else decides what a part of the job means. */
static inline uint64_t job_fingerprint(enum shared_job job, const struct graph *graph,
                                       const uint64_t *choices, size_t count)
{
    const uint64_t sizes[] = {graph->vertices, graph->edges, graph->directed};
    return fingerprint_with(fingerprint_with(job, sizes, sizeof sizes / sizeof *sizes), choices,
                            count);
}
