/* The threads that plan jobs and run admitted ones, each on its own stream. A worker keeps a job
 * for a few milliseconds, and then takes the first job of the user who has fewest on workers.
 *
 * Some steps, such as building a graph, cannot be sliced. So two spare workers stand by while
 * `count` jobs are computing. Either takes a short job, but only one of each user, and the first
 * also takes any job of a user who has none computing. Call these from the loop thread. */
#pragma once

#include "server/jobs/job.h"
#include "server/users/accounts.h"

struct workers {
    struct engine *engine;
    struct worker *threads;
    int count, thread_count;

    pthread_mutex_t lock;
    SLIST_HEAD(, worker) asleep; /* The latest first, since its caches are the warmest. */
    struct fair_queue queue;
    size_t busy;
    bool has_spinner, stopping;
    _Atomic bool has_work;     /* Mirrors the queue, for the spinner, which holds no lock. */
    _Atomic double spin_until; /* One idle worker stays awake until then. */
};

/* Call workers_stop() even if it fails. */
bool workers_start(struct workers *workers, struct engine *engine, int count, struct error *err);
/* After the last job has come back. */
void workers_stop(struct workers *workers);

/* Makes sure that so many of this user's jobs can be submitted at once. */
bool workers_reserve(struct workers *workers, struct account *account, size_t jobs);
/* Hands the job back after its plan, or any step but one that gives STEP_MORE. */
void workers_submit(struct workers *workers, struct job *job);
/* A job will be submitted soon, so one worker wakes for it now. */
void workers_expect(struct workers *workers);
/* For a submitted job that has been stopped: lets it give back its memory without waiting. */
void workers_hurry(struct workers *workers, struct job *job);

/* Makes the plan on the calling thread, and times it. False if the job has failed. */
bool workers_plan_here(struct job *job);

/* Of the calls to the engine now under way: see control_silence_ms(). */
double workers_longest_silence_ms(struct workers *workers);
void workers_count(struct workers *workers, size_t *busy, size_t *queued);
