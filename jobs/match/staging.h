/* The stages of a summation on either engine: which of them run and in what order, how ranks divide
 * and split them, and how far they have come. The engine does only their work.
 *
 * The triangles come first, and then a stage for each sum or group of sums. The terms take linear
 * time, so they all go with the job's first piece. Cliques and cycles are divided into portions. */
#pragma once

#include "jobs/match/match.h"
#include "jobs/match/portion.h"

/* A divided stage may have two kinds of item, and does a portion of each. */
enum { STAGE_PORTIONS = 2, SUM_GROUPS = 2 };

/* Describes, in the engine's own terms, some of the cliques under one root. */
enum { BRANCH_WORDS = MAX_PATTERN_VERTICES + 4 };

/* What remains of a piece. */
struct summation_work {
    uint32_t sums;
    struct portion triangles; /* A range of units, where only their total is needed. */
    /* By each stage's first sum. They have no proper end until the engine, once it has counted the
     * items, calls portion_end_at(). */
    struct portion of_sum[FORMULA_SUMS - SUM_CLIQUES][STAGE_PORTIONS];
};

struct summation_staging {
    struct summation_query query;
    uint32_t groups[SUM_GROUPS]; /* Masks of the sums that the engine works out in one stage. */
    uint64_t triangle_units;

    struct summation_work work;
    struct portion
        edge_units;       /* A rank counts the triangles at all edges, once a piece needs them. */
    bool has_first_piece; /* Of the ranks that do so, only this one reports their total. */
    int stages, stages_done;
};

struct summation_stage {
    int sum; /* Its first; SUM_EDGE_TRIANGLES for the triangles; FORMULA_SUMS if no stage is left.
              */
    /* For the engine to advance. The triangles have one, of stride 1, and the terms none. */
    struct portion *portions;
};

/* A staging starts with its first three members set and the rest zeroed, and has no work until it
 * takes a piece. If that is a branch it is returned, and the cliques' portions are empty. */
const uint32_t *staging_take(struct summation_staging *staging, const struct job_piece *piece);

struct summation_stage staging_current(struct summation_staging *staging);
/* After some work on `stage`, of which `fraction` is done if it is not over. `triangles`
 * are all that this run has found. Sets SUM_EDGE_TRIANGLES, `finished` and `progress` in `run`. */
void staging_advance(struct summation_staging *staging, struct summation_stage stage, bool is_over,
                     double fraction, uint64_t triangles, struct match_run *run);

/* Moves half of every portion to `given`, unless there is too little to divide. The portions must
 * hold only items that have not been begun. */
bool staging_halve(struct summation_staging *staging, struct summation_work *given);
void piece_of_work(struct job_piece *piece, const struct summation_work *work);
/* The last resort, for an engine that can divide the work under a root. */
void piece_of_branch(struct job_piece *piece, const void *branch, size_t bytes);
