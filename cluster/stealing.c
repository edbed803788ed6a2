/* Invariant: no more ranks are asked than are idle, so every spare piece finds a taker at once. */
#include "cluster/stealing.h"

#include <stdlib.h>

struct rank_load {
    bool is_busy, is_asked;
    uint32_t refusals; /* To split its piece, since it last did. */
    double left;       /* Its fraction of the whole job. */
    double progress;   /* As it last reported. */
};

bool stealing_open(struct stealing *stealing, uint32_t ranks, uint32_t parts,
                   assign_function *assign, void *context, struct error *err)
{
    *stealing = (struct stealing){
        .loads = calloc(ranks, sizeof *stealing->loads), .assign = assign, .context = context};
    if (!stealing->loads)
        return error_no_host_memory(err);
    for (uint32_t rank = 0; rank < parts; rank++)
        stealing->loads[rank] = (struct rank_load){.is_busy = true, .left = 1.0 / parts};
    return true;
}

void stealing_close(struct stealing *stealing)
{
    free(stealing->loads);
}

/* Requires one. */
static uint32_t first_idle(const struct stealing *stealing)
{
    uint32_t rank = 0;
    while (stealing->loads[rank].is_busy)
        rank++;
    return rank;
}

static void give(struct stealing *stealing, uint32_t rank, const struct job_piece *piece,
                 double fraction)
{
    stealing->loads[rank] = (struct rank_load){.is_busy = true, .left = fraction};
    stealing->assign(stealing->context, rank, piece);
}

/* Refusals count first, or a piece that cannot be split would shield those that can. */
static bool is_better_to_ask(const struct rank_load *load, const struct rank_load *best)
{
    return !best || load->refusals < best->refusals ||
           (load->refusals == best->refusals && load->left > best->left);
}

static bool ask_one(struct stealing *stealing)
{
    uint32_t idle = 0, asked = 0;
    struct rank_load *best = NULL;
    for (struct rank_load *load = stealing->loads; load < stealing->loads + stealing->admitted;
         load++) {
        idle += !load->is_busy;
        asked += load->is_asked;
        if (load->is_busy && !load->is_asked && is_better_to_ask(load, best))
            best = load;
    }
    if (!best || asked == idle)
        return false;
    best->is_asked = true;
    stealing->assign(stealing->context, (uint32_t)(best - stealing->loads), NULL);
    return true;
}

static void find_work(struct stealing *stealing)
{
    while (ask_one(stealing))
        ;
}

void stealing_admit(struct stealing *stealing, uint32_t ranks)
{
    stealing->admitted = ranks;
    find_work(stealing);
}

void stealing_report(struct stealing *stealing, uint32_t rank, const struct report *report)
{
    struct rank_load *load = &stealing->loads[rank];
    if (report->is_done) {
        *load = (struct rank_load){0};
        find_work(stealing);
        return;
    }
    if (report->progress > load->progress && report->progress < 1)
        load->left *= (1 - report->progress) / (1 - load->progress);
    load->progress = report->progress_after_split;
    if (!report->has_tried_split)
        return;
    load->is_asked = false;
    load->refusals = report->spare.parts ? 0 : load->refusals + 1;
    if (report->spare.parts) {
        load->left /= 2;
        give(stealing, first_idle(stealing), &report->spare, load->left);
    }
    find_work(stealing);
}

bool stealing_is_finished(const struct stealing *stealing)
{
    for (uint32_t rank = 0; rank < stealing->admitted; rank++)
        if (stealing->loads[rank].is_busy)
            return false;
    return true;
}

double stealing_progress(const struct stealing *stealing)
{
    double left = 0;
    for (uint32_t rank = 0; rank < stealing->admitted; rank++)
        left += stealing->loads[rank].left;
    return left < 1 ? 1 - left : 0;
}

/* A request that is still there when a piece comes was about the one before. */
void assignment_receive(struct assignment *assignment, const struct job_piece *piece)
{
    if (piece)
        assignment->piece = *piece;
    assignment->is_asked_to_split = !piece;
}
