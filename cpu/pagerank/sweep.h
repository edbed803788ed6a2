/* The arithmetic of one PageRank iteration, in units that may run in any order on any thread.
 *
 * It has two phases, so that no hub makes a unit long. The arcs are cut into equal pieces, and the
 * first phase sums each piece that lies within one list. The second updates the vertices. Every sum
 * has its own place, and those are added in order, so the result is the same for any team. */
#pragma once

#include "cpu/pagerank/pull_csr.h"
#include "cpu/runtime/team.h"

enum { PIECE_ARCS = PULL_UNIT_STEPS };

struct unit_sums {
    double change, lost;
};

/* Arrays of vertices go by the pull CSR's numbers. */
struct sweep {
    const struct pull_csr *pull;
    const double *probabilities; /* By arc; NULL without weights. */
    const uint32_t *divisors;    /* A vertex contributes its score over this; 0 at a dead end. */
    const double *personalization, *dangling, *start; /* NULL where uniform. */
    double damping;
    bool precise; /* Whether the next three hold doubles or floats. */
    void *scores, *contributions, *next_contributions;
    double lost;
    double *piece_sums;
    struct unit_sums *unit_sums;
};

static inline double score_at(const void *scores, uint32_t index, bool precise)
{
    return precise ? ((const double *)scores)[index] : ((const float *)scores)[index];
}

static inline void score_put(void *scores, uint32_t index, double score, bool precise)
{
    if (precise)
        ((double *)scores)[index] = score;
    else
        ((float *)scores)[index] = (float)score;
}

/* How many the first phase has to look at. */
static inline uint64_t sweep_pieces(const struct csr *sources)
{
    return sources->longest < PIECE_ARCS ? 0 : sources->arcs / PIECE_ARCS;
}

/* These take a struct sweep. The first stands in for both phases, and sets the starting scores. */
void sweep_start_units(void *context, struct team_range units);
void sweep_sum_pieces(void *context, struct team_range pieces);
void sweep_update_units(void *context, struct team_range units);

/* Once every unit has run: readies the next iteration, and returns this one's L1 change. */
double sweep_turn(struct sweep *sweep);
