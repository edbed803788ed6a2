/* How the ranks start: each opens its engine, and they settle on one budget. */
#pragma once

#include "cluster/member.h"

struct cluster_startup {
    /* Opens this rank's engine. A `budget` of 0 asks for the engine's default. */
    struct engine *(*open_engine)(void *context, uint64_t budget, struct error *err);
    void *context;
    uint64_t budget;     /* That this rank was given, or 0. */
    const char *card;    /* Tells it from the other cards of this machine. */
    const char *version; /* Of the program. */
    const char *tuning;  /* For cluster_tuning_parse(). Rank 0's counts. */

    struct rank_identity *identities; /* Out, on rank 0: one for each rank, for free(). */
};

/* On every rank together. Gives `member`, which has its world and its host budget, its channel,
 * engine and tuning. If it fails on one rank it fails on all, and rank 0's `err` has the cause. */
bool cluster_start(struct cluster_startup *startup, struct member *member, struct error *err);
/* Also after a failure. */
void cluster_stop(struct cluster_startup *startup, struct member *member);
