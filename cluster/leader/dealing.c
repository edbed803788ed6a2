#include "cluster/leader/dealing.h"

#include "cluster/leader/roster.h"
#include "runtime/deadline.h"

#include <stdlib.h>
#include <string.h>

/* About a slice. Then the server may give the stream to another job, or stop this one. */
static const double IDLE_WAIT_MS = 2;

static void deal(void *context, uint32_t rank, const struct job_piece *piece)
{
    struct led_job *job = context;
    enum letter_kind kind = piece ? LETTER_PIECE : LETTER_SPLIT;
    if (rank == 0)
        hand_receive(&job->hand, piece);
    else
        letter_send(job->leader->member, rank, (struct letter){kind, job->number}, piece,
                    piece ? sizeof *piece : 0);
}

/* Credits bound the reports that can wait here. */
static bool reserve_for_rows(struct led_job *job, struct error *err)
{
    uint64_t followers = leader_ranks(job->leader) - 1;
    uint64_t bytes = followers * CREDITS * report_rows(&job->args) * row_bytes(&job->args);
    if (!budget_take(job->leader->member->host_memory, bytes, "the other ranks' rows", err))
        return false;
    job->reserved_bytes = bytes;
    return true;
}

static bool cut_into(struct led_job *job, uint32_t parts, struct error *err)
{
    job->hand.piece = first_piece(0, parts);
    return dealer_open(&job->dealer, leader_ranks(job->leader), parts, deal, job, err);
}

bool dealing_expect_followers(struct led_job *job, uint32_t parts, struct error *err)
{
    if ((job->args.listed_width && !reserve_for_rows(job, err)) ||
        (parts && !cut_into(job, parts, err)))
        return false;
    job->has_followers = true;
    pthread_mutex_lock(&job->leader->lock);
    LIST_INSERT_HEAD(&job->leader->jobs, job, link);
    pthread_mutex_unlock(&job->leader->lock);
    return true;
}

void dealing_forget_followers(struct led_job *job)
{
    pthread_mutex_lock(&job->leader->lock);
    LIST_REMOVE(job, link);
    pthread_mutex_unlock(&job->leader->lock);
    job->has_followers = false;
    for (struct parcel *parcel; (parcel = STAILQ_FIRST(&job->rows));) {
        STAILQ_REMOVE_HEAD(&job->rows, link);
        free(parcel);
    }
    for (uint32_t rank = 1; rank < leader_ranks(job->leader); rank++) {
        free(job->followers[rank].results);
        job->followers[rank].results = NULL;
    }
}

void dealing_start_over(struct led_job *job)
{
    dealer_close(&job->dealer);
    job->dealer = (struct dealer){0};
    job->failure.kind = ERR_NONE;
}

static void return_credit(struct led_job *job, uint32_t rank)
{
    letter_send(job->leader->member, rank, (struct letter){LETTER_CREDIT, job->number}, NULL, 0);
}

static void return_owed_credits(struct led_job *job)
{
    for (uint32_t rank = 1; rank < job->dealer.seated; rank++)
        for (; job->followers[rank].owed_credits; job->followers[rank].owed_credits--)
            return_credit(job, rank);
}

static void take_rows(struct led_job *job, struct chunk *rows)
{
    for (struct parcel *first;
         rows->count < rows->capacity && (first = STAILQ_FIRST(&job->rows));) {
        const uint32_t *columns = (const uint32_t *)(first->content + sizeof(struct report_letter));
        uint64_t sent = (first->bytes - sizeof(struct report_letter)) / row_bytes(&job->args);
        uint64_t left = sent - job->taken_rows, room = rows->capacity - rows->count;
        uint64_t count = left < room ? left : room;
        for (uint32_t i = 0; i < job->args.listed_width; i++)
            memcpy((uint32_t *)rows->columns[i].values + rows->count,
                   columns + i * sent + job->taken_rows, count * sizeof *columns);
        rows->count += count;
        job->taken_rows += count;
        if (count == left) {
            STAILQ_REMOVE_HEAD(&job->rows, link);
            job->taken_rows = 0;
            return_credit(job, first->sender);
            free(first);
        }
    }
}

static bool has_work(const struct led_job *job)
{
    return !job->base.inner->finished || job->hand.piece.parts;
}

static void await_news(struct led_job *job)
{
    if (has_work(job) || !STAILQ_EMPTY(&job->rows) || job->failure.kind != ERR_NONE ||
        dealer_is_finished(&job->dealer))
        return;
    struct timespec until = deadline_after(CLOCK_MONOTONIC, IDLE_WAIT_MS);
    pthread_cond_clockwait(&job->has_news, &job->leader->lock, CLOCK_MONOTONIC, &until);
}

/* Lets go of the lock meanwhile. */
static bool run_own_slice(struct led_job *job, struct stream *stream, struct chunk *rows,
                          struct error *err)
{
    struct hand hand = job->hand;
    job->hand = (struct hand){0};
    pthread_mutex_unlock(&job->leader->lock);
    struct report report;
    bool ok = take_turn_at_piece(inner_stream(stream), job->base.inner, &hand, rows, &report,
                                 &job->unrecorded, err);
    if (job->has_followers)
        member_record(job->leader->member, &job->unrecorded);
    pthread_mutex_lock(&job->leader->lock);
    if (ok)
        dealer_hear(&job->dealer, 0, &report);
    return ok;
}

static bool check_followers(const struct led_job *job, struct error *err)
{
    const char *fault = world_fault(job->leader->member->world);
    if (fault)
        return error_set(err, ERR_DEVICE_FAULT, "%s", fault);
    if (job->failure.kind != ERR_NONE)
        *err = job->failure;
    return job->failure.kind == ERR_NONE;
}

bool dealing_take_turn(struct led_job *job, struct stream *stream, struct chunk *rows,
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
static bool hear(struct led_job *job, struct parcel *parcel)
{
    if (letter_in(parcel)->kind == LETTER_FAILURE) {
        if (job->failure.kind == ERR_NONE)
            roster_blame(job->leader, parcel->sender, letter_body(parcel), &job->failure);
        return false;
    }
    if (letter_in(parcel)->kind == LETTER_RESULTS) {
        free(job->followers[parcel->sender].results);
        job->followers[parcel->sender].results = parcel;
        return true;
    }
    dealer_hear(&job->dealer, parcel->sender, letter_body(parcel));
    if (parcel->bytes > sizeof(struct report_letter)) {
        STAILQ_INSERT_TAIL(&job->rows, parcel, link);
        return true;
    }
    if (job->is_on_a_stream)
        return_credit(job, parcel->sender);
    else
        job->followers[parcel->sender].owed_credits++;
    return false;
}

void dealing_receive(struct leader *leader, struct parcel *parcel)
{
    pthread_mutex_lock(&leader->lock);
    struct led_job *job = LIST_FIRST(&leader->jobs);
    while (job && job->number != letter_in(parcel)->about)
        job = LIST_NEXT(job, link);
    if (job)
        pthread_cond_signal(&job->has_news);
    if (!job || !hear(job, parcel))
        free(parcel);
    pthread_mutex_unlock(&leader->lock);
}
