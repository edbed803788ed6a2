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
    cargo_free(&job->cargo);
    chunk_close(&job->rows);
    free(job);
}

bool jobs_open(struct mirror *mirror, struct meeting *meeting, struct order *order,
               struct graph *graph, struct verdict *verdict)
{
    struct follower *follower = mirror->follower;
    size_t query_bytes = jobs_on_ranks[order->opening.args.job].how->copy_bytes;
    struct followed_job *job = calloc(1, sizeof *job + query_bytes);
    if (!job) {
        world_break(follower->member->world, "the host is out of memory");
        return false;
    }
    job->number = order->job;
    job->credits = CREDITS;
    job->hand.piece = first_piece(follower->member->world->rank, order->opening.parts);
    job->has_work = order->opening.parts != 0;
    job->args = order->opening.args;
    job->args.graph = graph;
    job->args.query = memcpy(job->query, order->query, query_bytes);
    if (!cargo_ship_query(&job->cargo, meeting, &job->args, &verdict->err) ||
        !(job->run = job_open(mirror->stream, &job->args, &verdict->err))) {
        free_job(job, mirror->stream);
        return false;
    }
    verdict->evidence = job->run->fingerprint;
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

void jobs_close(struct mirror *mirror, uint64_t number)
{
    struct follower *follower = mirror->follower;
    struct followed_job *job = jobs_acquire(follower, number);
    if (!job)
        return;
    pthread_mutex_lock(&follower->lock);
    TAILQ_REMOVE(&follower->jobs, job, link);
    pthread_mutex_unlock(&follower->lock);
    free_job(job, mirror->stream);
}

struct followed_job *jobs_first_ready(const struct follower *follower)
{
    struct followed_job *job = TAILQ_FIRST(&follower->jobs);
    while (job && (!job->has_work || !job->credits || job->is_in_use))
        job = TAILQ_NEXT(job, link);
    return job;
}

static bool run_turn(struct followed_job *job, struct mirror *mirror, const struct hand *hand,
                     struct report *report, struct error *err)
{
    struct member *member = mirror->follower->member;
    struct chunk *rows = job->args.listed_width ? &job->rows : NULL;
    job->rows.count = 0;
    if (rows && !rows->budget &&
        !chunk_open(rows, NULL, job->args.listed_width, report_rows(&job->args),
                    member->host_memory, err))
        return false;
    mirror->stream->control = &job->control;
    struct rank_work work = {0};
    bool ok = take_turn_at_piece(mirror->stream, job->run, hand, rows, report, &work, err);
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

void jobs_take_turn(struct mirror *mirror, struct followed_job *job)
{
    struct follower *follower = mirror->follower;
    struct hand hand = job->hand;
    job->hand = (struct hand){0};
    job->credits--;
    pthread_mutex_unlock(&follower->lock);

    struct report_letter said = {.letter = {LETTER_REPORT, job->number}};
    struct error err;
    bool ok = run_turn(job, mirror, &hand, &said.report, &err);
    if (ok && said.report.is_done)
        letter_send(follower->member, 0, (struct letter){LETTER_RESULTS, job->number}, job->run,
                    jobs_on_ranks[job->args.job].how->run_bytes);

    /* Under the lock, because the answer may be a new piece. */
    pthread_mutex_lock(&follower->lock);
    job->has_work = ok && job->has_work && !job->run->finished;
    if (ok)
        post_send(follower->member->post, 0, (struct span_of_bytes){&said, sizeof said},
                  packed_rows(job));
    else
        letter_send(follower->member, 0, (struct letter){LETTER_FAILURE, job->number}, &err,
                    sizeof err);
    if (job->has_work && job->credits)
        post_stay_awake(follower->member->post);
    else
        post_expect_more(follower->member->post);
    job->is_in_use = false;
    TAILQ_REMOVE(&follower->jobs, job, link);
    TAILQ_INSERT_TAIL(&follower->jobs, job, link);
    pthread_cond_broadcast(&follower->job_released);
}

void jobs_receive(struct follower *follower, struct parcel *parcel)
{
    const struct letter *letter = letter_in(parcel);
    struct followed_job *job = find(follower, letter->about);
    if (letter->kind == LETTER_CREDIT) {
        job->credits++;
    } else if (letter->kind == LETTER_SPLIT) {
        hand_receive(&job->hand, NULL);
    } else {
        hand_receive(&job->hand, letter_body(parcel));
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
