/* Invariant: no more ranks are asked than are idle, so every spare piece finds a taker at once. */
#include "cluster/dealer.h"

#include <stdlib.h>

struct seat {
    bool is_busy, is_asked;
    uint32_t refusals; /* To split its piece, since it last did. */
    double left;       /* Its fraction of the whole job. */
    double progress;   /* As it last reported. */
};

bool dealer_open(struct dealer *dealer, uint32_t ranks, uint32_t parts, deal_function *deal,
                 void *context, struct error *err)
{
    *dealer = (struct dealer){
        .seats = calloc(ranks, sizeof *dealer->seats), .deal = deal, .context = context};
    if (!dealer->seats)
        return error_no_host_memory(err);
    for (uint32_t rank = 0; rank < parts; rank++)
        dealer->seats[rank] = (struct seat){.is_busy = true, .left = 1.0 / parts};
    return true;
}

void dealer_close(struct dealer *dealer)
{
    free(dealer->seats);
}

/* Requires one. */
static uint32_t first_idle(const struct dealer *dealer)
{
    uint32_t rank = 0;
    while (dealer->seats[rank].is_busy)
        rank++;
    return rank;
}

static void give(struct dealer *dealer, uint32_t rank, const struct job_piece *piece,
                 double fraction)
{
    dealer->seats[rank] = (struct seat){.is_busy = true, .left = fraction};
    dealer->deal(dealer->context, rank, piece);
}

/* Refusals count first, or a piece that cannot be split would shield those that can. */
static bool is_better_to_ask(const struct seat *seat, const struct seat *best)
{
    return !best || seat->refusals < best->refusals ||
           (seat->refusals == best->refusals && seat->left > best->left);
}

static bool ask_one(struct dealer *dealer)
{
    uint32_t idle = 0, asked = 0;
    struct seat *best = NULL;
    for (struct seat *seat = dealer->seats; seat < dealer->seats + dealer->seated; seat++) {
        idle += !seat->is_busy;
        asked += seat->is_asked;
        if (seat->is_busy && !seat->is_asked && is_better_to_ask(seat, best))
            best = seat;
    }
    if (!best || asked == idle)
        return false;
    best->is_asked = true;
    dealer->deal(dealer->context, (uint32_t)(best - dealer->seats), NULL);
    return true;
}

static void find_work(struct dealer *dealer)
{
    while (ask_one(dealer))
        ;
}

void dealer_seat(struct dealer *dealer, uint32_t ranks)
{
    dealer->seated = ranks;
    find_work(dealer);
}

void dealer_hear(struct dealer *dealer, uint32_t rank, const struct report *report)
{
    struct seat *seat = &dealer->seats[rank];
    if (report->is_done) {
        *seat = (struct seat){0};
        find_work(dealer);
        return;
    }
    if (report->progress > seat->progress && report->progress < 1)
        seat->left *= (1 - report->progress) / (1 - seat->progress);
    seat->progress = report->progress_after_split;
    if (!report->has_tried_split)
        return;
    seat->is_asked = false;
    seat->refusals = report->spare.parts ? 0 : seat->refusals + 1;
    if (report->spare.parts) {
        seat->left /= 2;
        give(dealer, first_idle(dealer), &report->spare, seat->left);
    }
    find_work(dealer);
}

bool dealer_is_finished(const struct dealer *dealer)
{
    for (uint32_t rank = 0; rank < dealer->seated; rank++)
        if (dealer->seats[rank].is_busy)
            return false;
    return true;
}

double dealer_progress(const struct dealer *dealer)
{
    double left = 0;
    for (uint32_t rank = 0; rank < dealer->seated; rank++)
        left += dealer->seats[rank].left;
    return left < 1 ? 1 - left : 0;
}

/* A request that is still there when a piece comes was about the one before. */
void hand_receive(struct hand *hand, const struct job_piece *piece)
{
    if (piece)
        hand->piece = *piece;
    hand->is_asked_to_split = !piece;
}
