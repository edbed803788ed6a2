#include "cluster/leader/pieces.h"

#include "cluster/leader/rank_states.h"
#include "runtime/arithmetic.h"
#include "runtime/deadline.h"

#include <stdlib.h>
#include <string.h>

/* About a slice. Then the server may give the stream to another job, or stop this one. */
static const double IDLE_WAIT_MS = 2;

static void assign(void *context, uint32_t rank, const struct job_piece *piece)
{
    struct led_job *job = context;
    enum message_kind kind = piece ? MESSAGE_PIECE : MESSAGE_SPLIT;
    if (rank == 0)
        assignment_receive(&job->assignment, piece);
    else
        message_send(job->leader->member, rank, (struct message_header){kind, job->number}, piece,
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
    job->assignment.piece = first_piece(0, parts);
    return stealing_open(&job->stealing, leader_ranks(job->leader), parts, assign, job, err);
}

bool pieces_expect_followers(struct led_job *job, uint32_t parts, struct error *err)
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

void pieces_forget_followers(struct led_job *job)
{
    pthread_mutex_lock(&job->leader->lock);
    LIST_REMOVE(job, link);
    pthread_mutex_unlock(&job->leader->lock);
    job->has_followers = false;
    for (struct packet *packet; (packet = STAILQ_FIRST(&job->rows));) {
        STAILQ_REMOVE_HEAD(&job->rows, link);
        free(packet);
    }
    for (uint32_t rank = 1; rank < leader_ranks(job->leader); rank++) {
        free(job->followers[rank].results);
        job->followers[rank].results = NULL;
    }
}

void pieces_start_over(struct led_job *job)
{
    stealing_close(&job->stealing);
    job->stealing = (struct stealing){0};
    job->failure.kind = ERR_NONE;
}

static void return_credit(struct led_job *job, uint32_t rank)
{
    message_send(job->leader->member, rank, (struct message_header){MESSAGE_CREDIT, job->number},
                 NULL, 0);
}

static void return_owed_credits(struct led_job *job)
{
    for (uint32_t rank = 1; rank < job->stealing.admitted; rank++)
        for (; job->followers[rank].owed_credits; job->followers[rank].owed_credits--)
            return_credit(job, rank);
}

static void take_rows(struct led_job *job, struct chunk *rows)
{
    for (struct packet *first;
         rows->count < rows->capacity && (first = STAILQ_FIRST(&job->rows));) {
        const uint32_t *columns =
            (const uint32_t *)(first->content + sizeof(struct report_message));
        uint64_t sent = (first->bytes - sizeof(struct report_message)) / row_bytes(&job->args);
        uint64_t left = sent - job->taken_rows, room = rows->capacity - rows->count;
        uint64_t count = smaller(left, room);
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
    return !job->base.inner->finished || job->assignment.piece.parts;
}

static void await_news(struct led_job *job)
{
    if (has_work(job) || !STAILQ_EMPTY(&job->rows) || job->failure.kind != ERR_NONE ||
        stealing_is_finished(&job->stealing))
        return;
    struct timespec until = deadline_after(CLOCK_MONOTONIC, IDLE_WAIT_MS);
    pthread_cond_clockwait(&job->has_news, &job->leader->lock, CLOCK_MONOTONIC, &until);
}

/* Lets go of the lock meanwhile. */
static bool run_own_slice(struct led_job *job, struct stream *stream, struct chunk *rows,
                          struct error *err)
{
    struct assignment assignment = job->assignment;
    job->assignment = (struct assignment){0};
    pthread_mutex_unlock(&job->leader->lock);
    struct report report;
    bool ok = take_turn_at_piece(inner_stream(stream), job->base.inner, &assignment, rows, &report,
                                 &job->unrecorded, err);
    if (job->has_followers)
        member_record(job->leader->member, &job->unrecorded);
    pthread_mutex_lock(&job->leader->lock);
    if (ok)
        stealing_report(&job->stealing, 0, &report);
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

bool pieces_take_turn(struct led_job *job, struct stream *stream, struct chunk *rows,
                      struct turn_result *turn, struct error *err)
{
    if (!job->stealing.loads && !cut_into(job, 1, err))
        return false;
    if (job->has_followers)
        mailbox_stay_awake(job->leader->member->mailbox);
    pthread_mutex_lock(&job->leader->lock);
    /* No sooner, because a message must not reach a follower before it has opened the job. */
    stealing_admit(&job->stealing, job->has_followers ? leader_ranks(job->leader) : 1);
    job->is_on_a_stream = true;
    return_owed_credits(job);
    await_news(job);
    if (rows)
        take_rows(job, rows);
    bool can_work = has_work(job) && (!rows || rows->count < rows->capacity);
    bool ok = check_followers(job, err) && (!can_work || run_own_slice(job, stream, rows, err));
    job->is_on_a_stream = false;
    *turn = (struct turn_result){stealing_is_finished(&job->stealing) && STAILQ_EMPTY(&job->rows),
                                 stealing_progress(&job->stealing)};
    pthread_mutex_unlock(&job->leader->lock);
    return ok;
}

/* True if the job keeps the message. */
static bool handle_message(struct led_job *job, struct packet *packet)
{
    if (header_of(packet)->kind == MESSAGE_FAILURE) {
        if (job->failure.kind == ERR_NONE)
            rank_states_blame(job->leader, packet->sender, message_body(packet), &job->failure);
        return false;
    }
    if (header_of(packet)->kind == MESSAGE_RESULTS) {
        free(job->followers[packet->sender].results);
        job->followers[packet->sender].results = packet;
        return true;
    }
    stealing_report(&job->stealing, packet->sender, message_body(packet));
    if (packet->bytes > sizeof(struct report_message)) {
        STAILQ_INSERT_TAIL(&job->rows, packet, link);
        return true;
    }
    if (job->is_on_a_stream)
        return_credit(job, packet->sender);
    else
        job->followers[packet->sender].owed_credits++;
    return false;
}

void pieces_receive(struct leader *leader, struct packet *packet)
{
    pthread_mutex_lock(&leader->lock);
    struct led_job *job = LIST_FIRST(&leader->jobs);
    while (job && job->number != header_of(packet)->about)
        job = LIST_NEXT(job, link);
    if (job)
        pthread_cond_signal(&job->has_news);
    if (!job || !handle_message(job, packet))
        free(packet);
    pthread_mutex_unlock(&leader->lock);
}
