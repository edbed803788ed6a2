/* The way back to the loop thread for tasks whose work has ended elsewhere. */
#pragma once

#include "runtime/error.h"
#include "server/loop/task.h"

#include <pthread.h>
#include <uv.h>

struct inbox {
    uv_async_t wake;
    pthread_mutex_t lock;
    struct task_list tasks;
    uint64_t delivered; /* Calls of done() so far. Loop thread only. */
};

bool inbox_open(struct inbox *inbox, uv_loop_t *loop, struct error *err);
/* After the last task has come back. */
void inbox_close(struct inbox *inbox);

/* Any thread. The loop calls task->done(), so the caller must not touch the task afterwards. */
void inbox_post(struct inbox *inbox, struct task *task);
