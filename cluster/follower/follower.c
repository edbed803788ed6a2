/* The threads of a follower, and how messages reach them. */
#include "cluster/follower/follower.h"

#include "cluster/follower/calls.h"
#include "cluster/follower/jobs.h"
#include "runtime/deadline.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void wake(struct line_thread *line_thread)
{
    line_thread->is_asleep = false;
    pthread_cond_signal(&line_thread->wake);
}

/* With the lock held. Always the first that sleeps, so that a job keeps to one team of threads. */
static void find_thread_for_turn(struct follower *follower)
{
    struct line_thread *line_thread = TAILQ_FIRST(&follower->line_threads);
    while (line_thread && !(line_thread->is_asleep && line_thread->stream))
        line_thread = TAILQ_NEXT(line_thread, link);
    if (line_thread && jobs_first_ready(follower))
        wake(line_thread);
}

static struct status status_of(struct follower *follower)
{
    struct status status = member_status(follower->member);
    pthread_mutex_lock(&follower->lock);
    struct line_thread *line_thread;
    TAILQ_FOREACH (line_thread, &follower->line_threads, link)
        if (line_thread->watched)
            status.state.silence_ms =
                fmax(status.state.silence_ms, control_silence_ms(line_thread->watched));
    pthread_mutex_unlock(&follower->lock);
    return status;
}

/* Waiting for a slower rank is no stall of this one. */
static void pulse(void *control)
{
    control_pulse(control);
}

static void add_line_thread(struct follower *follower, struct line_thread *line_thread)
{
    line_thread->follower = follower;
    pthread_cond_init(&line_thread->wake, NULL);
    channel_set_waiting(line_thread->channel, pulse, &line_thread->control);
    pthread_mutex_lock(&follower->lock);
    TAILQ_INSERT_TAIL(&follower->line_threads, line_thread, link);
    pthread_mutex_unlock(&follower->lock);
}

static void *run_line_thread(void *context);

static bool open_line(struct follower *follower, uint64_t number, struct error *err)
{
    struct member *member = follower->member;
    struct channel *channel =
        channel_open(member->world, member->channel, member->tuning.part_bytes);
    struct line_thread *line_thread = channel ? calloc(1, sizeof *line_thread) : NULL;
    if (!line_thread) {
        channel_close(channel);
        return error_no_host_memory(err);
    }
    *line_thread =
        (struct line_thread){.number = number,
                             .stream = member->engine->ops->stream_open(member->engine, err),
                             .channel = channel};
    add_line_thread(follower, line_thread);
    int status = line_thread->stream
                     ? pthread_create(&line_thread->thread, NULL, run_line_thread, line_thread)
                     : 0;
    if (status != 0)
        world_break(member->world, "cannot start a thread: %s", strerror(status));
    return line_thread->stream;
}

/* These three are called with the lock held, and let go of it meanwhile. */

static void answer_call(struct line_thread *line_thread)
{
    struct follower *follower = line_thread->follower;
    struct packet *packet = line_thread->next_call;
    line_thread->next_call = NULL;
    line_thread->control = (struct control){0};
    if (line_thread->is_next_call_stopped)
        control_stop(&line_thread->control, ERR_CANCELLED);
    line_thread->watched = &line_thread->control;
    follower->has_worked_since_trim = true;
    find_thread_for_turn(follower);
    pthread_mutex_unlock(&follower->lock);

    struct command *command = message_body(packet);
    struct outcome outcome = {0};
    if (line_thread->stream)
        line_thread->stream->control = &line_thread->control;
    if (command->kind == CALL_OPEN_LINE)
        outcome.has_failed = !open_line(follower, command->made, &outcome.err);
    else
        calls_run(line_thread, command, &outcome);
    free(packet);
    outcome.status = status_of(follower);
    mailbox_expect_more(follower->member->mailbox);
    channel_collect(line_thread->channel, &outcome, NULL, sizeof outcome);
    pthread_mutex_lock(&follower->lock);
}

static void take_turn(struct line_thread *line_thread, struct followed_job *job)
{
    job->is_in_use = true;
    line_thread->watched = &job->control;
    control_pulse(&job->control);
    find_thread_for_turn(line_thread->follower);
    jobs_take_turn(line_thread, job);
}

static void trim(struct line_thread *line_thread)
{
    struct follower *follower = line_thread->follower;
    bool is_at_rest = !follower->has_worked_since_trim && TAILQ_EMPTY(&follower->jobs);
    line_thread->wants_trim = follower->has_worked_since_trim = false;
    find_thread_for_turn(follower);
    pthread_mutex_unlock(&follower->lock);
    line_thread->stream->control = NULL;
    line_thread->stream->engine->ops->trim(line_thread->stream);
    if (is_at_rest)
        malloc_trim(0);
    pthread_mutex_lock(&follower->lock);
}

/* No message comes when the world breaks, so line 0 looks for itself. */
static void sleep_until_woken(struct line_thread *line_thread)
{
    const double look_after_ms = 1000;
    struct timespec soon = deadline_after(CLOCK_MONOTONIC, look_after_ms);
    line_thread->is_asleep = true;
    if (line_thread->stream)
        pthread_cond_wait(&line_thread->wake, &line_thread->follower->lock);
    else
        pthread_cond_clockwait(&line_thread->wake, &line_thread->follower->lock, CLOCK_MONOTONIC,
                               &soon);
    line_thread->is_asleep = false;
}

static void *run_line_thread(void *context)
{
    struct line_thread *line_thread = context;
    struct follower *follower = line_thread->follower;
    if (line_thread->stream)
        pthread_setname_np(pthread_self(), "gqd-worker");
    pthread_mutex_lock(&follower->lock);
    while (!follower->is_dismissed && !world_fault(follower->member->world)) {
        struct followed_job *job = line_thread->stream ? jobs_first_ready(follower) : NULL;
        if (line_thread->next_call)
            answer_call(line_thread);
        else if (line_thread->wants_trim && line_thread->stream)
            trim(line_thread);
        else if (job)
            take_turn(line_thread, job);
        else
            sleep_until_woken(line_thread);
        line_thread->watched = NULL;
    }
    pthread_mutex_unlock(&follower->lock);
    return NULL;
}

/* True if the line keeps the message. */
static bool pass_to_line(struct follower *follower, struct packet *packet)
{
    const struct message_header *header = header_of(packet);
    struct line_thread *line_thread = TAILQ_FIRST(&follower->line_threads);
    while (line_thread->number != header->about)
        line_thread = TAILQ_NEXT(line_thread, link);
    if (header->kind == MESSAGE_CALL) {
        const struct command *command = message_body(packet);
        if (command->kind == CALL_CLOSE_JOB)
            jobs_stop(follower, command->job);
        line_thread->next_call = packet;
        line_thread->is_next_call_stopped = false;
    } else if (header->kind == MESSAGE_TRIM) {
        line_thread->wants_trim = true;
    } else if (line_thread->next_call) {
        line_thread->is_next_call_stopped = true;
    } else {
        control_stop(&line_thread->control, ERR_CANCELLED);
    }
    wake(line_thread);
    return header->kind == MESSAGE_CALL;
}

static void dismiss(struct follower *follower)
{
    follower->is_dismissed = true;
    struct line_thread *line_thread;
    TAILQ_FOREACH (line_thread, &follower->line_threads, link)
        wake(line_thread);
}

static void receive(void *context, struct packet *packet)
{
    struct follower *follower = context;
    enum message_kind kind = header_of(packet)->kind;
    bool is_kept = false;
    pthread_mutex_lock(&follower->lock);
    if (kind == MESSAGE_CALL || kind == MESSAGE_STOP || kind == MESSAGE_TRIM) {
        is_kept = pass_to_line(follower, packet);
    } else if (kind == MESSAGE_END) {
        dismiss(follower);
    } else {
        jobs_receive(follower, packet);
        find_thread_for_turn(follower);
    }
    pthread_mutex_unlock(&follower->lock);
    if (!is_kept)
        free(packet);
}

static void send_status(void *context)
{
    struct follower *follower = context;
    struct status status = status_of(follower);
    message_send(follower->member, 0, (struct message_header){.kind = MESSAGE_STATUS}, &status,
                 sizeof status);
}

static void close_lines(struct line_thread *control_line)
{
    for (struct line_thread *next = TAILQ_NEXT(control_line, link), *line_thread;
         (line_thread = next);) {
        next = TAILQ_NEXT(line_thread, link);
        if (line_thread->stream) {
            pthread_join(line_thread->thread, NULL);
            line_thread->stream->engine->ops->stream_close(line_thread->stream);
        }
        channel_close(line_thread->channel);
        free(line_thread);
    }
}

bool follower_serve(struct member *member)
{
    /* Static, because threads may outlive a failure of this call. */
    static struct follower follower = {.lock = PTHREAD_MUTEX_INITIALIZER,
                                       .job_released = PTHREAD_COND_INITIALIZER};
    static struct line_thread control_line;
    follower.member = member;
    TAILQ_INIT(&follower.line_threads);
    TAILQ_INIT(&follower.jobs);
    control_line.channel = member->channel;
    add_line_thread(&follower, &control_line);
    if (mailbox_open(&member->mailbox, member->world,
                     (struct mailbox_handlers){receive, send_status, &follower},
                     member->tuning.silence_ms))
        run_line_thread(&control_line);
    if (world_fault(member->world))
        return false;
    mailbox_close(member->mailbox);
    close_lines(&control_line);
    return !world_fault(member->world);
}
