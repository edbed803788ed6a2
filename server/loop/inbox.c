#include "server/loop/inbox.h"

static void on_wake(uv_async_t *wake)
{
    struct inbox *inbox = wake->data;
    struct task_list tasks = STAILQ_HEAD_INITIALIZER(tasks);
    pthread_mutex_lock(&inbox->lock);
    STAILQ_CONCAT(&tasks, &inbox->tasks);
    pthread_mutex_unlock(&inbox->lock);
    for (struct task *task; (task = STAILQ_FIRST(&tasks));) {
        STAILQ_REMOVE_HEAD(&tasks, link);
        inbox->delivered++;
        task->done(task->context);
    }
}

bool inbox_open(struct inbox *inbox, uv_loop_t *loop, struct error *err)
{
    *inbox = (struct inbox){.wake.data = inbox, .lock = PTHREAD_MUTEX_INITIALIZER};
    STAILQ_INIT(&inbox->tasks);
    return uv_async_init(loop, &inbox->wake, on_wake) == 0 ||
           error_set(err, ERR_BUSY, "cannot open an event descriptor");
}

void inbox_close(struct inbox *inbox)
{
    uv_close((uv_handle_t *)&inbox->wake, NULL);
}

void inbox_post(struct inbox *inbox, struct task *task)
{
    /* Waking under the lock means that the handle cannot have been closed meanwhile. */
    pthread_mutex_lock(&inbox->lock);
    STAILQ_INSERT_TAIL(&inbox->tasks, task, link);
    uv_async_send(&inbox->wake);
    pthread_mutex_unlock(&inbox->lock);
}
