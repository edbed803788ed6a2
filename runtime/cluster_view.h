/* What an engine with several ranks tells about them. Any thread may ask, and nothing blocks. */
#pragma once

#include "runtime/engine.h"

/* Since the start, and of distributed jobs only. */
struct rank_work {
    uint64_t jobs;       /* Prepared. */
    uint64_t pieces;     /* Its first ones, and those cut off for it. */
    uint64_t splits;     /* Pieces cut from its own, for an idle rank. */
    uint64_t iterations; /* Steps in lockstep. */
    double busy_ms;      /* In pieces and iterations. */
};

struct rank_identity {
    char host[64];
    char device[sizeof((struct engine *)0)->device];
    int pid;
};

/* As the rank last told it, which it does at the end of every job and several times a second. */
struct rank_state {
    struct engine_memory memory;
    uint64_t host_used;
    struct rank_work work;
    double silence_ms; /* The longest that one of its calls has now shown no sign of life. */
};

struct cluster_view {
    uint32_t ranks;
    const struct rank_identity *identities; /* [ranks] */
    struct rank_state (*state)(const struct cluster_view *view, uint32_t rank);
    const char *(*fault)(const struct cluster_view *view);
};

/* Why the run is over, as a clause such as "rank 2 has been silent for 30 s". NULL while it is not,
 * and for an engine without ranks. */
static inline const char *cluster_fault(const struct engine *engine)
{
    return engine->cluster ? engine->cluster->fault(engine->cluster) : NULL;
}
