/* The way back to the loop thread for a job whose stage has ended elsewhere. */
#pragma once

#include "server/jobs/job.h"

#include <pthread.h>

struct returns {
    uv_async_t wake;
    pthread_mutex_t lock;
    STAILQ_HEAD(returned_jobs, job) jobs;
    void (*on_return)(struct job *job);
};

bool returns_open(struct returns *returns, uv_loop_t *loop, void (*on_return)(struct job *job));
/* After the last job has come back. */
void returns_close(struct returns *returns);

/* Any thread. The caller must not touch the job afterwards. */
void returns_post(struct returns *returns, struct job *job);
