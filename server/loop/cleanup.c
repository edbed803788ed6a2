#include "server/loop/cleanup.h"

#include <stdlib.h>
#include <unistd.h>

void cleanup_init(struct cleanup_queue *cleanup, uv_loop_t *loop, cleanup_fn *on_idle,
                  void *context)
{
    *cleanup = (struct cleanup_queue){.loop = loop, .on_idle = on_idle, .idle_context = context};
    STAILQ_INIT(&cleanup->running);
    STAILQ_INIT(&cleanup->waiting);
}

static void call(cleanup_fn *function, void *context)
{
    if (function)
        function(context);
}

static void run_batch(uv_work_t *work)
{
    const struct cleanup_queue *cleanup = work->data;
    const struct task *task;
    STAILQ_FOREACH(task, &cleanup->running, link)
    call(task->work, task->context);
}

static void start_batch(struct cleanup_queue *cleanup);

static void end_batch(uv_work_t *work, int status)
{
    (void)status;
    struct cleanup_queue *cleanup = work->data;
    for (struct task *task; (task = STAILQ_FIRST(&cleanup->running));) {
        call(task->done, task->context);
        STAILQ_REMOVE_HEAD(&cleanup->running, link);
        free(task);
    }
    if (STAILQ_EMPTY(&cleanup->waiting))
        cleanup->on_idle(cleanup->idle_context);
    else
        start_batch(cleanup);
}

static void start_batch(struct cleanup_queue *cleanup)
{
    STAILQ_CONCAT(&cleanup->running, &cleanup->waiting);
    cleanup->work.data = cleanup;
    uv_queue_work(cleanup->loop, &cleanup->work, run_batch, end_batch);
}

void cleanup_add(struct cleanup_queue *cleanup, cleanup_fn *work, cleanup_fn *done, void *context)
{
    struct task *task = malloc(sizeof *task);
    if (!task) {
        call(work, context);
        call(done, context);
        return;
    }
    *task = (struct task){.work = work, .done = done, .context = context};
    STAILQ_INSERT_TAIL(&cleanup->waiting, task, link);
    if (!cleanup_pending(cleanup))
        start_batch(cleanup);
}

static void close_descriptor(void *fd)
{
    close((int)(intptr_t)fd);
}

void cleanup_close_fd(struct cleanup_queue *cleanup, int fd)
{
    cleanup_add(cleanup, close_descriptor, NULL, (void *)(intptr_t)fd);
}

bool cleanup_pending(const struct cleanup_queue *cleanup)
{
    return !STAILQ_EMPTY(&cleanup->running);
}
