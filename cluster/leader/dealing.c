#include "cluster/leader/dealing.h"

#include "cluster/leader/roster.h"
#include "runtime/deadline.h"

#include <stdlib.h>
#include <string.h>

/* About a slice. Then the server may give the stream to another job, or stop this one. */
static const double IDLE_WAIT_MS = 2;

static void deal(void *context, uint32_t rank, const struct piece *piece)
{
    struct shared_job *job = context;
    enum letter_kind kind = piece ? LETTER_PIECE : LETTER_SPLIT;
    if (rank == 0)
        hand_receive(&job->hand, piece);
    else
        letter_send(job->leader->member, rank, (struct letter){kind, job->number}, piece,
                    piece ? sizeof *piece : 0);
}

/* Credits bound the reports that can wait here. */
static bool reserve_for_rows(struct shared_job *job, struct error *err)
{
    uint64_t followers = leader_ranks(job->leader) - 1;
    uint64_t bytes = followers * CREDITS * report_bytes(&job->task.query.match);
    if (!budget_take(job->leader->member->host_memory, bytes, "the other ranks' rows", err))
        return false;
    job->reserved_bytes = bytes;
    return true;
}

static bool cut_into(struct shared_job *job, uint32_t parts, struct error *err)
{
    job->hand.piece = first_piece(0, parts);
    return dealer_open(&job->dealer, leader_ranks(job->leader), parts, deal, job, err);
}

bool dealing_expect_followers(struct shared_job *job, uint32_t parts, struct error *err)
{
    return (!task_lists(&job->task) || reserve_for_rows(job, err)) &&
           (!parts || cut_into(job, parts, err));
}

void dealing_start_over(struct shared_job *job)
{
    dealer_close(&job->dealer);
    job->dealer = (struct dealer){0};
    job->of_followers = (struct totals){0};
    job->failure.kind = ERR_NONE;
}

static void return_credit(struct shared_job *job, uint32_t rank)
{
    letter_send(job->leader->member, rank, (struct letter){LETTER_CREDIT, job->number}, NULL, 0);
}

static void return_owed_credits(struct shared_job *job)
{
    for (uint32_t rank = 1; rank < job->dealer.seated; rank++)
        for (; job->owed_credits[rank]; job->owed_credits[rank]--)
            return_credit(job, rank);
}

static void take_rows(struct shared_job *job, struct match_rows *rows)
{
    size_t width = row_bytes(&job->task.query.match);
    for (struct parcel *first;
         rows->count < rows->capacity && (first = STAILQ_FIRST(&job->rows));) {
        size_t at = sizeof(struct report_letter) + job->taken_bytes;
        size_t room = (rows->capacity - rows->count) * width;
        size_t bytes = first->bytes - at < room ? first->bytes - at : room;
        memcpy((char *)rows->vertices + rows->count * width, first->content + at, bytes);
        rows->count += bytes / width;
        job->taken_bytes += bytes;
        if (at + bytes == first->bytes) {
            STAILQ_REMOVE_HEAD(&job->rows, link);
            job->taken_bytes = 0;
            return_credit(job, first->sender);
            free(first);
        }
    }
}

static bool has_work(const struct shared_job *job)
{
    return job->task.has_piece || job->hand.piece.match.parts;
}

static void await_news(struct shared_job *job)
{
    if (has_work(job) || !STAILQ_EMPTY(&job->rows) || job->failure.kind != ERR_NONE ||
        dealer_is_finished(&job->dealer))
        return;
    struct timespec until = deadline_after(CLOCK_MONOTONIC, IDLE_WAIT_MS);
    pthread_cond_clockwait(&job->has_news, &job->leader->lock, CLOCK_MONOTONIC, &until);
}

/* Lets go of the lock meanwhile. */
static bool run_own_slice(struct shared_job *job, struct stream *stream, struct match_rows *rows,
                          struct error *err)
{
    struct hand hand = job->hand;
    job->hand = (struct hand){0};
    pthread_mutex_unlock(&job->leader->lock);
    struct report report;
    bool ok = task_take_turn(&job->task, inner_stream(stream), &hand, rows, &report, err);
    if (job->has_followers)
        member_record(job->leader->member, &job->task.unrecorded);
    pthread_mutex_lock(&job->leader->lock);
    if (ok)
        dealer_hear(&job->dealer, 0, &report);
    return ok;
}

static bool check_followers(const struct shared_job *job, struct error *err)
{
    const char *fault = world_fault(job->leader->member->world);
    if (fault)
        return error_set(err, ERR_DEVICE_FAULT, "%s", fault);
    if (job->failure.kind != ERR_NONE)
        *err = job->failure;
    return job->failure.kind == ERR_NONE;
}

bool dealing_take_turn(struct shared_job *job, struct stream *stream, struct match_rows *rows,
                       struct dealt *dealt, struct error *err)
{
    if (!job->dealer.seats && !cut_into(job, 1, err))
        return false;
    if (job->has_followers)
        post_stay_awake(job->leader->member->post);
    pthread_mutex_lock(&job->leader->lock);
    /* No sooner, because a letter must not reach a follower before it has opened the job. */
    dealer_seat(&job->dealer, job->has_followers ? leader_ranks(job->leader) : 1);
    job->is_on_a_stream = true;
    return_owed_credits(job);
    await_news(job);
    if (rows)
        take_rows(job, rows);
    bool can_work = has_work(job) && (!rows || rows->count < rows->capacity);
    bool ok = check_followers(job, err) && (!can_work || run_own_slice(job, stream, rows, err));
    job->is_on_a_stream = false;
    *dealt = (struct dealt){dealer_is_finished(&job->dealer) && STAILQ_EMPTY(&job->rows),
                            dealer_progress(&job->dealer)};
    pthread_mutex_unlock(&job->leader->lock);
    return ok;
}

/* True if the job keeps the message. */
static bool hear(struct shared_job *job, struct parcel *parcel)
{
    if (letter_in(parcel)->kind == LETTER_FAILURE) {
        if (job->failure.kind == ERR_NONE)
            roster_blame(job->leader, parcel->sender, letter_body(parcel), &job->failure);
        return false;
    }
    if (letter_in(parcel)->kind == LETTER_TOTALS) {
        totals_add(&job->of_followers, letter_body(parcel));
        return false;
    }
    dealer_hear(&job->dealer, parcel->sender, letter_body(parcel));
    if (parcel->bytes > sizeof(struct report_letter)) {
        STAILQ_INSERT_TAIL(&job->rows, parcel, link);
        return true;
    }
    if (job->is_on_a_stream)
        return_credit(job, parcel->sender);
    else
        job->owed_credits[parcel->sender]++;
    return false;
}

void dealing_receive(struct leader *leader, struct parcel *parcel)
{
    pthread_mutex_lock(&leader->lock);
    struct shared_job *job = LIST_FIRST(&leader->jobs);
    while (job && job->number != letter_in(parcel)->about)
        job = LIST_NEXT(job, link);
    if (job)
        pthread_cond_signal(&job->has_news);
    if (!job || !hear(job, parcel))
        free(parcel);
    pthread_mutex_unlock(&leader->lock);
}
