#include "cluster/follower/jobs.h"

#include "runtime/counted.h"

#include <stdlib.h>

static struct followed_job *find(const struct follower *follower, uint64_t number)
{
    struct followed_job *job = TAILQ_FIRST(&follower->jobs);
    while (job && job->number != number)
        job = TAILQ_NEXT(job, link);
    return job;
}

static void free_job(struct followed_job *job, struct stream *stream)
{
    task_free(&job->task, stream);
    cargo_free(&job->cargo);
    counted_free(job->rows);
    free(job);
}

bool jobs_open(struct mirror *mirror, struct meeting *meeting, struct order *order,
               struct graph *graph, struct verdict *verdict)
{
    struct follower *follower = mirror->follower;
    struct followed_job *job = calloc(1, sizeof *job);
    if (!job) {
        world_break(follower->member->world, "the host is out of memory");
        return false;
    }
    job->number = order->job;
    job->credits = CREDITS;
    job->hand.piece = first_piece(follower->member->world->rank, order->opening.parts);
    job->has_work = order->opening.parts != 0;
    bool ok = cargo_ship_query(&job->cargo, meeting, order, graph, &verdict->err);
    job->task.query = order->opening.query;
    if (!ok || !task_prepare(&job->task, mirror->stream, graph, &verdict->err)) {
        free_job(job, mirror->stream);
        return false;
    }
    verdict->evidence = task_fingerprint(&job->task);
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
                     struct match_rows *rows, struct report *report, struct error *err)
{
    struct member *member = mirror->follower->member;
    if (rows) {
        const struct match_query *query = &job->task.query.match;
        if (!job->rows &&
            !(job->rows = counted_alloc(member->host_memory, report_bytes(query), err)))
            return false;
        *rows = (struct match_rows){job->rows, 0, report_bytes(query) / row_bytes(query)};
    }
    mirror->stream->control = &job->control;
    bool ok = task_take_turn(&job->task, mirror->stream, hand, rows, report, err);
    member_record(member, &job->task.unrecorded);
    return ok;
}

static void send_totals(struct followed_job *job, struct member *member)
{
    struct totals all;
    task_totals(&job->task, &all);
    struct totals added = all;
    totals_subtract(&added, &job->reported);
    job->reported = all;
    letter_send(member, 0, (struct letter){LETTER_TOTALS, job->number}, &added, sizeof added);
}

void jobs_take_turn(struct mirror *mirror, struct followed_job *job)
{
    struct follower *follower = mirror->follower;
    struct hand hand = job->hand;
    struct match_rows rows = {0}, *wanted = task_lists(&job->task) ? &rows : NULL;
    job->hand = (struct hand){0};
    job->credits--;
    pthread_mutex_unlock(&follower->lock);

    struct report_letter said = {.letter = {LETTER_REPORT, job->number}};
    struct error err;
    bool ok = run_turn(job, mirror, &hand, wanted, &said.report, &err);
    if (ok && said.report.is_done)
        send_totals(job, follower->member);

    /* Under the lock, because the answer may be a new piece. */
    pthread_mutex_lock(&follower->lock);
    job->has_work = ok && job->has_work && job->task.has_piece;
    size_t bytes = rows.count ? rows.count * row_bytes(&job->task.query.match) : 0;
    if (ok)
        post_send(follower->member->post, 0, (struct span_of_bytes){&said, sizeof said},
                  (struct span_of_bytes){rows.vertices, bytes});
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
