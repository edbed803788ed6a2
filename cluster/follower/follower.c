/* The threads of a follower, and how letters reach them. */
#include "cluster/follower/follower.h"

#include "cluster/follower/calls.h"
#include "cluster/follower/jobs.h"
#include "runtime/deadline.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void wake(struct mirror *mirror)
{
    mirror->is_asleep = false;
    pthread_cond_signal(&mirror->wake);
}

/* With the lock held. Always the first that sleeps, so that a job keeps to one team of threads. */
static void find_thread_for_turn(struct follower *follower)
{
    struct mirror *mirror = TAILQ_FIRST(&follower->mirrors);
    while (mirror && !(mirror->is_asleep && mirror->stream))
        mirror = TAILQ_NEXT(mirror, link);
    if (mirror && jobs_first_ready(follower))
        wake(mirror);
}

static struct status status_of(struct follower *follower)
{
    struct status status = member_status(follower->member);
    pthread_mutex_lock(&follower->lock);
    struct mirror *mirror;
    TAILQ_FOREACH (mirror, &follower->mirrors, link)
        if (mirror->watched)
            status.state.silence_ms =
                fmax(status.state.silence_ms, control_silence_ms(mirror->watched));
    pthread_mutex_unlock(&follower->lock);
    return status;
}

/* Waiting for a slower rank is no stall of this one. */
static void pulse(void *control)
{
    control_pulse(control);
}

static void add_mirror(struct follower *follower, struct mirror *mirror)
{
    mirror->follower = follower;
    pthread_cond_init(&mirror->wake, NULL);
    channel_set_waiting(mirror->channel, pulse, &mirror->control);
    pthread_mutex_lock(&follower->lock);
    TAILQ_INSERT_TAIL(&follower->mirrors, mirror, link);
    pthread_mutex_unlock(&follower->lock);
}

static void *run_mirror(void *context);

static bool open_line(struct follower *follower, uint64_t number, struct error *err)
{
    struct member *member = follower->member;
    struct channel *channel =
        channel_open(member->world, member->channel, member->tuning.part_bytes);
    struct mirror *mirror = channel ? calloc(1, sizeof *mirror) : NULL;
    if (!mirror) {
        channel_close(channel);
        return error_no_host_memory(err);
    }
    *mirror = (struct mirror){.number = number,
                              .stream = member->engine->ops->stream_open(member->engine, err),
                              .channel = channel};
    add_mirror(follower, mirror);
    int status = mirror->stream ? pthread_create(&mirror->thread, NULL, run_mirror, mirror) : 0;
    if (status != 0)
        world_break(member->world, "cannot start a thread: %s", strerror(status));
    return mirror->stream;
}

/* These three are called with the lock held, and let go of it meanwhile. */

static void answer_call(struct mirror *mirror)
{
    struct follower *follower = mirror->follower;
    struct parcel *parcel = mirror->next_call;
    mirror->next_call = NULL;
    mirror->control = (struct control){0};
    if (mirror->is_next_call_stopped)
        control_stop(&mirror->control, ERR_CANCELLED);
    mirror->watched = &mirror->control;
    follower->has_worked_since_trim = true;
    find_thread_for_turn(follower);
    pthread_mutex_unlock(&follower->lock);

    struct order *order = letter_body(parcel);
    struct verdict verdict = {0};
    if (mirror->stream)
        mirror->stream->control = &mirror->control;
    if (order->kind == CALL_OPEN_LINE)
        verdict.has_failed = !open_line(follower, order->made, &verdict.err);
    else
        calls_obey(mirror, order, &verdict);
    free(parcel);
    verdict.status = status_of(follower);
    post_expect_more(follower->member->post);
    channel_collect(mirror->channel, &verdict, NULL, sizeof verdict);
    pthread_mutex_lock(&follower->lock);
}

static void take_turn(struct mirror *mirror, struct followed_job *job)
{
    job->is_in_use = true;
    mirror->watched = &job->control;
    control_pulse(&job->control);
    find_thread_for_turn(mirror->follower);
    jobs_take_turn(mirror, job);
}

static void trim(struct mirror *mirror)
{
    struct follower *follower = mirror->follower;
    bool is_at_rest = !follower->has_worked_since_trim && TAILQ_EMPTY(&follower->jobs);
    mirror->wants_trim = follower->has_worked_since_trim = false;
    find_thread_for_turn(follower);
    pthread_mutex_unlock(&follower->lock);
    mirror->stream->control = NULL;
    mirror->stream->engine->ops->trim(mirror->stream);
    if (is_at_rest)
        malloc_trim(0);
    pthread_mutex_lock(&follower->lock);
}

/* No letter comes when the world breaks, so line 0 looks for itself. */
static void sleep_until_woken(struct mirror *mirror)
{
    const double look_after_ms = 1000;
    struct timespec soon = deadline_after(CLOCK_MONOTONIC, look_after_ms);
    mirror->is_asleep = true;
    if (mirror->stream)
        pthread_cond_wait(&mirror->wake, &mirror->follower->lock);
    else
        pthread_cond_clockwait(&mirror->wake, &mirror->follower->lock, CLOCK_MONOTONIC, &soon);
    mirror->is_asleep = false;
}

static void *run_mirror(void *context)
{
    struct mirror *mirror = context;
    struct follower *follower = mirror->follower;
    if (mirror->stream)
        pthread_setname_np(pthread_self(), "gqd-worker");
    pthread_mutex_lock(&follower->lock);
    while (!follower->is_dismissed && !world_fault(follower->member->world)) {
        struct followed_job *job = mirror->stream ? jobs_first_ready(follower) : NULL;
        if (mirror->next_call)
            answer_call(mirror);
        else if (mirror->wants_trim && mirror->stream)
            trim(mirror);
        else if (job)
            take_turn(mirror, job);
        else
            sleep_until_woken(mirror);
        mirror->watched = NULL;
    }
    pthread_mutex_unlock(&follower->lock);
    return NULL;
}

/* True if the line keeps the message. */
static bool pass_to_line(struct follower *follower, struct parcel *parcel)
{
    const struct letter *letter = letter_in(parcel);
    struct mirror *mirror = TAILQ_FIRST(&follower->mirrors);
    while (mirror->number != letter->about)
        mirror = TAILQ_NEXT(mirror, link);
    if (letter->kind == LETTER_CALL) {
        const struct order *order = letter_body(parcel);
        if (order->kind == CALL_CLOSE_JOB)
            jobs_stop(follower, order->job);
        mirror->next_call = parcel;
        mirror->is_next_call_stopped = false;
    } else if (letter->kind == LETTER_TRIM) {
        mirror->wants_trim = true;
    } else if (mirror->next_call) {
        mirror->is_next_call_stopped = true;
    } else {
        control_stop(&mirror->control, ERR_CANCELLED);
    }
    wake(mirror);
    return letter->kind == LETTER_CALL;
}

static void dismiss(struct follower *follower)
{
    follower->is_dismissed = true;
    struct mirror *mirror;
    TAILQ_FOREACH (mirror, &follower->mirrors, link)
        wake(mirror);
}

static void receive(void *context, struct parcel *parcel)
{
    struct follower *follower = context;
    enum letter_kind kind = letter_in(parcel)->kind;
    bool is_kept = false;
    pthread_mutex_lock(&follower->lock);
    if (kind == LETTER_CALL || kind == LETTER_STOP || kind == LETTER_TRIM) {
        is_kept = pass_to_line(follower, parcel);
    } else if (kind == LETTER_END) {
        dismiss(follower);
    } else {
        jobs_receive(follower, parcel);
        find_thread_for_turn(follower);
    }
    pthread_mutex_unlock(&follower->lock);
    if (!is_kept)
        free(parcel);
}

static void send_status(void *context)
{
    struct follower *follower = context;
    struct status status = status_of(follower);
    letter_send(follower->member, 0, (struct letter){.kind = LETTER_STATUS}, &status,
                sizeof status);
}

static void close_lines(struct mirror *errands)
{
    for (struct mirror *next = TAILQ_NEXT(errands, link), *mirror; (mirror = next);) {
        next = TAILQ_NEXT(mirror, link);
        if (mirror->stream) {
            pthread_join(mirror->thread, NULL);
            mirror->stream->engine->ops->stream_close(mirror->stream);
        }
        channel_close(mirror->channel);
        free(mirror);
    }
}

bool follower_serve(struct member *member)
{
    /* Static, because threads may outlive a failure of this call. */
    static struct follower follower = {.lock = PTHREAD_MUTEX_INITIALIZER,
                                       .job_released = PTHREAD_COND_INITIALIZER};
    static struct mirror errands;
    follower.member = member;
    TAILQ_INIT(&follower.mirrors);
    TAILQ_INIT(&follower.jobs);
    errands.channel = member->channel;
    add_mirror(&follower, &errands);
    if (post_open(&member->post, member->world,
                  (struct post_office){receive, send_status, &follower}, member->tuning.silence_ms))
        run_mirror(&errands);
    if (world_fault(member->world))
        return false;
    post_close(member->post);
    close_lines(&errands);
    return !world_fault(member->world);
}
