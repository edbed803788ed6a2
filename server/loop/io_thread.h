/* A thread that does one task at a time, in order. The disk can be slow for long, so it gets none
 * of libuv's few threads. Call these from the loop thread. */
#pragma once

#include "runtime/error.h"

#include <pthread.h>
#include <sys/queue.h>
#include <uv.h>

struct io_task {
    void (*work)(void *context); /* On the thread. */
    void (*done)(void *context); /* Then on the loop. It may free or resend the task. */
    void *context;
    STAILQ_ENTRY(io_task) link;
};

STAILQ_HEAD(io_tasks, io_task);

struct io_thread {
    bool is_open;
    size_t unfinished;
    pthread_t thread;
    uv_async_t wake_loop;

    pthread_mutex_t lock;
    pthread_cond_t wake_thread;
    struct io_tasks waiting, worked;
    bool is_closing;
};

bool io_thread_open(struct io_thread *io, uv_loop_t *loop, const char *name, struct error *err);
/* None may be unfinished. Accepts a zeroed value. */
void io_thread_close(struct io_thread *io);

void io_thread_submit(struct io_thread *io, struct io_task *task);
