#include "cluster/follower/jobs.h"

#include <stdlib.h>
#include <string.h>

static struct followed_job *find(const struct follower *follower, uint64_t number)
{
    struct followed_job *job = TAILQ_FIRST(&follower->jobs);
    while (job && job->number != number)
        job = TAILQ_NEXT(job, link);
    return job;
}

static void free_job(struct followed_job *job, struct stream *stream)
{
    run_close(stream, job->run);
    payload_free(&job->payload);
    chunk_close(&job->rows);
    free(job);
}

bool jobs_open(struct line_thread *line_thread, struct collective *collective,
               struct command *command, struct graph *graph, struct outcome *outcome)
{
    struct follower *follower = line_thread->follower;
    size_t query_bytes = jobs_on_ranks[command->opening.args.job].how->copy_bytes;
    struct followed_job *job = calloc(1, sizeof *job + query_bytes);
    if (!job) {
        world_break(follower->member->world, "the host is out of memory");
        return false;
    }
    job->number = command->job;
    job->credits = CREDITS;
    job->assignment.piece = first_piece(follower->member->world->rank, command->opening.parts);
    job->has_work = command->opening.parts != 0;
    job->args = command->opening.args;
    job->args.graph = graph;
    job->args.query = memcpy(job->query, command->query, query_bytes);
    if (!payload_ship_query(&job->payload, collective, &job->args, &outcome->err) ||
        !(job->run = job_open(line_thread->stream, &job->args, &outcome->err))) {
        free_job(job, line_thread->stream);
        return false;
    }
    outcome->fingerprint = job->run->fingerprint;
    member_record(follower->member, &(struct rank_work){.jobs = 1});
    pthread_mutex_lock(&follower->lock);
    TAILQ_INSERT_TAIL(&follower->jobs, job, link);
    pthread_mutex_unlock(&follower->lock);
    return true;
}

struct followed_job *jobs_acquire(struct follower *follower, uint64_t number)
{
    pthread_mutex_lock(&follower->lock);
    struct followed_job *job = find(follower, number);
    while (job && job->is_in_use)
        pthread_cond_wait(&follower->job_released, &follower->lock);
    if (job)
        job->is_in_use = true;
    pthread_mutex_unlock(&follower->lock);
    return job;
}

void jobs_release(struct follower *follower, struct followed_job *job)
{
    pthread_mutex_lock(&follower->lock);
    job->is_in_use = false;
    pthread_mutex_unlock(&follower->lock);
}

void jobs_close(struct line_thread *line_thread, uint64_t number)
{
    struct follower *follower = line_thread->follower;
    struct followed_job *job = jobs_acquire(follower, number);
    if (!job)
        return;
    pthread_mutex_lock(&follower->lock);
    TAILQ_REMOVE(&follower->jobs, job, link);
    pthread_mutex_unlock(&follower->lock);
    free_job(job, line_thread->stream);
}

struct followed_job *jobs_first_ready(const struct follower *follower)
{
    struct followed_job *job = TAILQ_FIRST(&follower->jobs);
    while (job && (!job->has_work || !job->credits || job->is_in_use))
        job = TAILQ_NEXT(job, link);
    return job;
}

static bool run_turn(struct followed_job *job, struct line_thread *line_thread,
                     const struct assignment *assignment, struct report *report, struct error *err)
{
    struct member *member = line_thread->follower->member;
    struct chunk *rows = job->args.listed_width ? &job->rows : NULL;
    job->rows.count = 0;
    if (rows && !rows->memory &&
        !chunk_open(rows, NULL, job->args.listed_width, report_rows(&job->args),
                    member->host_memory, err))
        return false;
    line_thread->stream->control = &job->control;
    struct rank_work work = {0};
    bool ok =
        take_turn_at_piece(line_thread->stream, job->run, assignment, rows, report, &work, err);
    member_record(member, &work);
    return ok;
}

/* Closes the gaps between the columns. */
static struct span_of_bytes packed_rows(const struct followed_job *job)
{
    const struct chunk *rows = &job->rows;
    for (uint32_t i = 1; i < job->args.listed_width; i++)
        memmove((uint32_t *)rows->memory + i * rows->count, rows->columns[i].values,
                rows->count * sizeof(uint32_t));
    return (struct span_of_bytes){rows->memory, rows->count * row_bytes(&job->args)};
}

static void send_results(struct follower *follower, const struct followed_job *job)
{
    const struct job_distribution *how = jobs_on_ranks[job->args.job].how;
    size_t bytes = how->run_bytes;
    const void *results = how->results ? how->results(job->run, &bytes) : job->run;
    message_send(follower->member, 0, (struct message_header){MESSAGE_RESULTS, job->number},
                 results, bytes);
}

void jobs_take_turn(struct line_thread *line_thread, struct followed_job *job)
{
    struct follower *follower = line_thread->follower;
    struct assignment assignment = job->assignment;
    job->assignment = (struct assignment){0};
    job->credits--;
    pthread_mutex_unlock(&follower->lock);

    struct report_message said = {.header = {MESSAGE_REPORT, job->number}};
    struct error err;
    bool ok = run_turn(job, line_thread, &assignment, &said.report, &err);
    if (ok && said.report.is_done)
        send_results(follower, job);

    /* Under the lock, because the answer may be a new piece. */
    pthread_mutex_lock(&follower->lock);
    job->has_work = ok && job->has_work && !job->run->finished;
    if (ok)
        mailbox_send(follower->member->mailbox, 0, (struct span_of_bytes){&said, sizeof said},
                     packed_rows(job));
    else
        message_send(follower->member, 0, (struct message_header){MESSAGE_FAILURE, job->number},
                     &err, sizeof err);
    if (job->has_work && job->credits)
        mailbox_stay_awake(follower->member->mailbox);
    else
        mailbox_expect_more(follower->member->mailbox);
    job->is_in_use = false;
    TAILQ_REMOVE(&follower->jobs, job, link);
    TAILQ_INSERT_TAIL(&follower->jobs, job, link);
    pthread_cond_broadcast(&follower->job_released);
}

void jobs_receive(struct follower *follower, struct packet *packet)
{
    const struct message_header *header = header_of(packet);
    struct followed_job *job = find(follower, header->about);
    if (header->kind == MESSAGE_CREDIT) {
        job->credits++;
    } else if (header->kind == MESSAGE_SPLIT) {
        assignment_receive(&job->assignment, NULL);
    } else {
        assignment_receive(&job->assignment, message_body(packet));
        job->has_work = true;
    }
}

void jobs_stop(struct follower *follower, uint64_t number)
{
    struct followed_job *job = find(follower, number);
    if (job) {
        job->has_work = false;
        control_stop(&job->control, ERR_CANCELLED);
    }
}
