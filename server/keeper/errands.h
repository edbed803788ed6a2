/* A thread that does one errand at a time, in order. The disk can be slow for long, so it gets none
 * of libuv's few threads. Call these from the loop thread. */
#pragma once

#include "runtime/error.h"

#include <pthread.h>
#include <sys/queue.h>
#include <uv.h>

struct errand {
    void (*work)(void *context); /* On the thread. */
    void (*done)(void *context); /* Then on the loop. It may free or resend the errand. */
    void *context;
    STAILQ_ENTRY(errand) link;
};

STAILQ_HEAD(errand_queue, errand);

struct errands {
    bool is_open;
    size_t unfinished;
    pthread_t thread;
    uv_async_t wake_loop;

    pthread_mutex_t lock;
    pthread_cond_t wake_thread;
    struct errand_queue waiting, worked;
    bool is_closing;
};

bool errands_open(struct errands *errands, uv_loop_t *loop, const char *name, struct error *err);
/* None may be unfinished. Accepts a zeroed value. */
void errands_close(struct errands *errands);

void errands_send(struct errands *errands, struct errand *errand);
