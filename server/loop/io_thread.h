/* A thread that runs tasks one at a time, in order. Disk I/O can block for long, so it is kept off
 * libuv's few threads. Call these from the loop thread. */
#pragma once

#include "server/loop/inbox.h"

struct io_thread {
    bool is_open;
    uint64_t submitted;
    pthread_t thread;
    struct inbox inbox;

    pthread_mutex_t lock;
    pthread_cond_t wake_thread;
    struct task_list waiting;
    bool is_closing;
};

bool io_thread_open(struct io_thread *io, uv_loop_t *loop, const char *name, struct error *err);
/* It must not be busy. Accepts a zeroed value. */
void io_thread_close(struct io_thread *io);

void io_thread_submit(struct io_thread *io, struct task *task);

/* Whether a task has yet to reach its done(). */
bool io_thread_is_busy(const struct io_thread *io);
