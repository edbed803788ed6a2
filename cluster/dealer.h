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

/* What a rank has been dealt and has not yet acted on. */
struct hand {
    struct job_piece piece;
    bool is_asked_to_split;
};

/* Gives `rank` a piece or, if that is NULL, asks it for a split. Must not call the dealer. */
typedef void deal_function(void *context, uint32_t rank, const struct job_piece *piece);

struct dealer {
    struct seat *seats;
    uint32_t seated;
    deal_function *deal;
    void *context;
};

static inline struct job_piece first_piece(uint32_t rank, uint32_t parts)
{
    return (struct job_piece){.part = rank, .parts = parts};
}

/* Each rank below `parts` has its first piece, and may report. Nobody is seated yet. */
bool dealer_open(struct dealer *dealer, uint32_t ranks, uint32_t parts, deal_function *deal,
                 void *context, struct error *err);
/* Accepts a zeroed value. */
void dealer_close(struct dealer *dealer);

/* From now on the ranks below `ranks` can be dealt to. It is at least `parts`, and may only grow.
 */
void dealer_seat(struct dealer *dealer, uint32_t ranks);
void dealer_hear(struct dealer *dealer, uint32_t rank, const struct report *report);

/* These need the ranks seated. */
bool dealer_is_finished(const struct dealer *dealer);
/* From 0 to 1, and a guess. */
double dealer_progress(const struct dealer *dealer);

/* Adds to a hand what a deal_function was given. */
void hand_receive(struct hand *hand, const struct job_piece *piece);
