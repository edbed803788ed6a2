/* A thread that stops a job, as ERR_TIMEOUT, once it holds so much memory. Where in the job that
 * lands is up to the scheduler, and the job may end first. */
#pragma once

#include "runtime/control.h"

#include <pthread.h>

/* Must not move between the two calls. */
struct stopper {
    struct control *control;
    uint64_t at_bytes;
    bool job_ended; /* Shared between threads. */
    pthread_t thread;
};

/* Also makes `control` that of a new job. */
void stopper_start(struct stopper *stopper, struct control *control, uint64_t at_bytes);
void stopper_end(struct stopper *stopper);
