/* A queue for work that is too slow for the loop, such as freeing a graph. Tasks run off the loop
 * thread one at a time, in order, so a task without `work` waits for all earlier ones. */
#pragma once

#include "server/loop/task.h"

#include <stdbool.h>
#include <uv.h>

typedef void cleanup_fn(void *context);

/* Loop thread only. */
struct cleanup_queue {
    uv_loop_t *loop;
    uv_work_t work;
    /* All that wait start together, since one round of the loop can add hundreds. */
    struct task_list running, waiting;
    cleanup_fn *on_idle;
    void *idle_context;
};

/* `on_idle` is called whenever the last cleanup task has ended. */
void cleanup_init(struct cleanup_queue *cleanup, uv_loop_t *loop, cleanup_fn *on_idle,
                  void *context);

/* Calls `work` off the loop and then `done` on it; either may be NULL. If memory is short it calls
 * both at once, so that nothing is ever left undone. */
void cleanup_add(struct cleanup_queue *cleanup, cleanup_fn *work, cleanup_fn *done, void *context);

/* The last close of a file can be slow. */
void cleanup_close_fd(struct cleanup_queue *cleanup, int fd);

bool cleanup_pending(const struct cleanup_queue *cleanup);
