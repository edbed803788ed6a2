/* Decides which rank does which piece of a job. It neither sends, waits nor locks.
 *
 * A job starts as equal pieces, one for each of its first ranks, which need not be told. They
 * differ little unless a hub decides, and each further piece would cost an exchange and a GPU the
 * time to drain. From then on, a busy rank is asked for half of its piece on behalf of each idle
 * one. What is sent to a rank must reach it in order, and so must its reports. */
#pragma once

#include "runtime/job.h"

/* What a rank says after a turn at its piece. */
struct report {
    bool is_done;
    bool has_tried_split;   /* It was asked to, and the piece is not done. */
    struct job_piece spare; /* What came of that. */
    /* From 0 to 1, before and after the split. They are the same if there was none. */
    double progress, progress_after_split;
};

/* What a rank has been assigned and has not yet acted on. */
struct assignment {
    struct job_piece piece;
    bool is_asked_to_split;
};

/* Gives `rank` a piece or, if that is NULL, asks it for a split. Must not call the functions below.
 */
typedef void assign_function(void *context, uint32_t rank, const struct job_piece *piece);

struct stealing {
    struct rank_load *loads;
    uint32_t admitted;
    assign_function *assign;
    void *context;
};

static inline struct job_piece first_piece(uint32_t rank, uint32_t parts)
{
    return (struct job_piece){.part = rank, .parts = parts};
}

/* Each rank below `parts` has its first piece, and may report. Nobody is admitted yet. */
bool stealing_open(struct stealing *stealing, uint32_t ranks, uint32_t parts,
                   assign_function *assign, void *context, struct error *err);
/* Accepts a zeroed value. */
void stealing_close(struct stealing *stealing);

/* Lets the ranks below `ranks` be given pieces. That is at least `parts`, and may only grow. */
void stealing_admit(struct stealing *stealing, uint32_t ranks);
void stealing_report(struct stealing *stealing, uint32_t rank, const struct report *report);

/* These need the ranks admitted. */
bool stealing_is_finished(const struct stealing *stealing);
/* From 0 to 1, and a guess. */
double stealing_progress(const struct stealing *stealing);

/* Adds to an assignment what an assign_function was given. */
void assignment_receive(struct assignment *assignment, const struct job_piece *piece);
