#include "server/jobs/workers.h"

#include "server/loop/spin.h"

#include <math.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

/* A job keeps its worker for further steps until this has passed, so short ones skip the queue. */
static const double QUANTUM_MS = 2;

enum { SPARE_WORKERS = 2 };

struct worker {
    struct workers *all;
    struct stream *stream;
    pthread_t thread;
    sem_t wake; /* Posted by whoever takes it off the list of those asleep. */
    SLIST_ENTRY(worker) link;
    struct control *watched; /* Of the job in hand, or NULL. Under the lock. */
};

/* With the lock held. */
static void enqueue(struct workers *workers, struct job *job)
{
    struct user_queue *user = &job->account->awaiting_worker;
    job->queued.is_short = job->stage == STAGE_PLAN || job->is_short;
    fair_queue_push(&workers->queue, user, &job->queued, job->priority,
                    &job->request->client->turns[QUEUE_WORKERS]);
    if (job->failed || control_stopped(&job->control))
        queue_hurry(&user->jobs, &job->queued);
    workers->has_work = true;
}

/* With the lock held. Which of this user's jobs may start now, if any. */
static struct job *candidate_of(const struct workers *workers, const struct user_queue *user)
{
    struct job *first = (struct job *)queue_first(&user->jobs);
    if ((int)workers->busy < workers->count + !first->account->computing)
        return first;
    return first->account->computing_short ? NULL : (struct job *)queue_first_short(&user->jobs);
}

/* With the lock held. NULL if no job may start now. */
static struct job *next_job(const struct workers *workers)
{
    struct job *best = NULL;
    const struct user_queue *user;
    TAILQ_FOREACH (user, &workers->queue.users, link) {
        struct job *job = candidate_of(workers, user);
        if (job && (!best || job->account->computing < best->account->computing))
            best = job;
    }
    return best;
}

static void unlock_and_wake_if(struct workers *workers, bool is_needed)
{
    struct worker *sleeper = is_needed ? SLIST_FIRST(&workers->asleep) : NULL;
    if (sleeper)
        SLIST_REMOVE_HEAD(&workers->asleep, link);
    pthread_mutex_unlock(&workers->lock);
    if (sleeper)
        sem_post(&sleeper->wake);
}

/* Wakes a worker if a job may start that the spinning one will not take. */
static void unlock_and_wake(struct workers *workers)
{
    unlock_and_wake_if(workers, workers->queue.count > workers->has_spinner && next_job(workers));
}

/* With the lock held. */
static bool needs_spinner(const struct workers *workers)
{
    return !workers->queue.count && !workers->has_spinner && spin_lasts(workers->spin_until);
}

/* With the lock held, which it lets go meanwhile. */
static void sleep_until_woken(struct worker *worker)
{
    SLIST_INSERT_HEAD(&worker->all->asleep, worker, link);
    pthread_mutex_unlock(&worker->all->lock);
    while (sem_wait(&worker->wake) != 0) /* A signal broke the wait off. */
        ;
    pthread_mutex_lock(&worker->all->lock);
}

/* With the lock held, which it lets go meanwhile. */
static void spin(struct workers *workers)
{
    workers->has_spinner = true;
    pthread_mutex_unlock(&workers->lock);
    for (; spin_lasts(workers->spin_until); spin_yield())
        if (workers->has_work && pthread_mutex_trylock(&workers->lock) == 0)
            goto locked;
    pthread_mutex_lock(&workers->lock);
locked:
    workers->has_spinner = false;
}

/* With the lock held. NULL when it is time to stop. */
static struct job *take_job(struct worker *worker)
{
    struct workers *workers = worker->all;
    workers->spin_until = spin_deadline();
    struct job *job;
    while (!(job = next_job(workers)) && !workers->stopping)
        if (needs_spinner(workers))
            spin(workers);
        else
            sleep_until_woken(worker);
    if (job)
        fair_queue_take(&workers->queue, &job->account->awaiting_worker, &job->queued);
    workers->has_work = workers->queue.count > 0;
    return job;
}

/* With the lock held. `change` is 1 as the job gets its worker, and -1 as it leaves. */
static void count_computing(struct workers *workers, const struct job *job, int change)
{
    workers->busy += (size_t)change;
    job->account->computing += (size_t)change;
    job->account->computing_short += job->queued.is_short ? (size_t)change : 0;
}

static enum step plan(struct job *job, struct stream *stream)
{
    const struct control *control = &job->control;
    double started = now_ms();
    bool ok = control_check(control, &job->err) && job->type->plan(job, stream);
    job->plan_ms = now_ms() - started - control->transfer_ms - control->prepare_ms;
    return ok ? STEP_DONE : STEP_FAILED;
}

bool workers_plan_here(struct job *job)
{
    bool ok = plan(job, NULL) == STEP_DONE;
    job->engine_ms += job->plan_ms;
    return ok;
}

static enum step write_here(struct job *job)
{
    double started = now_ms();
    bool ok = job->type->write(job);
    job->write_ms += now_ms() - started;
    job->has_written = true;
    return ok ? STEP_DONE : STEP_FAILED;
}

static enum step run_quantum(struct job *job, struct stream *stream)
{
    job->has_started = true;
    stream->control = &job->control;
    double started = now_ms(), spent;
    enum step step;
    do {
        step = job->stage == STAGE_PLAN ? plan(job, stream) : job->type->step(job, stream);
        spent = now_ms() - started;
    } while (step == STEP_MORE && spent < QUANTUM_MS);
    stream->control = NULL;
    job->engine_ms += spent;
    if (step == STEP_DONE && job->writes_quickly)
        step = write_here(job);
    job->failed = step == STEP_FAILED;
    job->wants_flush = step == STEP_FLUSH;
    job->wants_readmission = step == STEP_READMIT;
    return step;
}

static void *work(void *context)
{
    struct worker *worker = context;
    struct workers *workers = worker->all;
    pthread_setname_np(pthread_self(), "gqd-worker");
    pthread_mutex_lock(&workers->lock);
    for (struct job *job; (job = take_job(worker));) {
        count_computing(workers, job, 1);
        worker->watched = &job->control;
        control_pulse(&job->control);
        if ((int)workers->busy >= workers->count) /* The next job may be fit for a spare worker. */
            unlock_and_wake(workers);
        else
            pthread_mutex_unlock(&workers->lock);
        bool has_more = run_quantum(job, worker->stream) == STEP_MORE;
        pthread_mutex_lock(&workers->lock);
        count_computing(workers, job, -1);
        worker->watched = NULL; /* Before the loop gets the job back, and may free it. */
        if (has_more) {
            enqueue(workers, job);
        } else {
            pthread_mutex_unlock(&workers->lock);
            inbox_post(job->inbox, &job->handback);
            pthread_mutex_lock(&workers->lock);
        }
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

bool workers_start(struct workers *workers, struct engine *engine, int count, struct error *err)
{
    *workers = (struct workers){
        .engine = engine,
        .count = count,
        .threads = calloc((size_t)count + SPARE_WORKERS, sizeof *workers->threads),
    };
    fair_queue_init(&workers->queue);
    pthread_mutex_init(&workers->lock, NULL);
    if (!workers->threads)
        return error_no_host_memory(err);
    for (; workers->thread_count < count + SPARE_WORKERS; workers->thread_count++) {
        struct worker *worker = &workers->threads[workers->thread_count];
        worker->all = workers;
        sem_init(&worker->wake, 0, 0);
        if (!(worker->stream = engine->ops->stream_open(engine, err)))
            return false;
        int status = pthread_create(&worker->thread, NULL, work, worker);
        if (status != 0) {
            engine->ops->stream_close(worker->stream);
            return error_set(err, ERR_BUSY, "cannot start a worker: %s", strerror(status));
        }
    }
    return true;
}

void workers_stop(struct workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    for (struct worker *sleeper; (sleeper = SLIST_FIRST(&workers->asleep));) {
        SLIST_REMOVE_HEAD(&workers->asleep, link);
        sem_post(&sleeper->wake);
    }
    pthread_mutex_unlock(&workers->lock);
    for (int i = 0; i < workers->thread_count; i++) {
        pthread_join(workers->threads[i].thread, NULL);
        workers->engine->ops->stream_close(workers->threads[i].stream);
    }
    free(workers->threads);
}

bool workers_reserve(struct workers *workers, struct account *account, size_t jobs)
{
    struct queue *queue = &account->awaiting_worker.jobs;
    if (jobs <= queue->capacity) /* Only this thread changes it. */
        return true;
    pthread_mutex_lock(&workers->lock);
    bool ok = queue_reserve(queue, jobs);
    pthread_mutex_unlock(&workers->lock);
    return ok;
}

void workers_submit(struct workers *workers, struct job *job)
{
    pthread_mutex_lock(&workers->lock);
    enqueue(workers, job);
    unlock_and_wake(workers);
}

void workers_expect(struct workers *workers)
{
    workers->spin_until = spin_deadline();
    pthread_mutex_lock(&workers->lock);
    unlock_and_wake_if(workers, needs_spinner(workers));
}

void workers_hurry(struct workers *workers, struct job *job)
{
    pthread_mutex_lock(&workers->lock);
    if (job->queued.position)
        queue_hurry(&job->account->awaiting_worker.jobs, &job->queued);
    unlock_and_wake(workers);
}

double workers_longest_silence_ms(struct workers *workers)
{
    double longest = 0;
    pthread_mutex_lock(&workers->lock);
    for (int i = 0; i < workers->thread_count; i++)
        if (workers->threads[i].watched)
            longest = fmax(longest, control_silence_ms(workers->threads[i].watched));
    pthread_mutex_unlock(&workers->lock);
    return longest;
}

void workers_count(struct workers *workers, size_t *busy, size_t *queued)
{
    pthread_mutex_lock(&workers->lock);
    *busy = workers->busy;
    *queued = workers->queue.count;
    pthread_mutex_unlock(&workers->lock);
}
