#include "server/loop/io_thread.h"

#include <string.h>

static void *serve(void *context)
{
    struct io_thread *io = context;
    pthread_mutex_lock(&io->lock);
    while (!io->is_closing) {
        struct io_task *task = STAILQ_FIRST(&io->waiting);
        if (!task) {
            pthread_cond_wait(&io->wake_thread, &io->lock);
            continue;
        }
        STAILQ_REMOVE_HEAD(&io->waiting, link);
        pthread_mutex_unlock(&io->lock);
        task->work(task->context);
        pthread_mutex_lock(&io->lock);
        STAILQ_INSERT_TAIL(&io->worked, task, link);
        uv_async_send(&io->wake_loop);
    }
    pthread_mutex_unlock(&io->lock);
    return NULL;
}

static void on_wake(uv_async_t *wake)
{
    struct io_thread *io = wake->data;
    struct io_tasks worked = STAILQ_HEAD_INITIALIZER(worked);
    pthread_mutex_lock(&io->lock);
    STAILQ_CONCAT(&worked, &io->worked);
    pthread_mutex_unlock(&io->lock);
    for (struct io_task *task; (task = STAILQ_FIRST(&worked));) {
        STAILQ_REMOVE_HEAD(&worked, link);
        io->unfinished--;
        task->done(task->context);
    }
}

bool io_thread_open(struct io_thread *io, uv_loop_t *loop, const char *name, struct error *err)
{
    *io = (struct io_thread){.wake_loop.data = io,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .wake_thread = PTHREAD_COND_INITIALIZER};
    STAILQ_INIT(&io->waiting);
    STAILQ_INIT(&io->worked);
    if (uv_async_init(loop, &io->wake_loop, on_wake) != 0)
        return error_set(err, ERR_BUSY, "cannot open an event descriptor");
    int status = pthread_create(&io->thread, NULL, serve, io);
    if (status != 0) {
        uv_close((uv_handle_t *)&io->wake_loop, NULL);
        return error_set(err, ERR_BUSY, "cannot start a thread: %s", strerror(status));
    }
    pthread_setname_np(io->thread, name);
    io->is_open = true;
    return true;
}

void io_thread_close(struct io_thread *io)
{
    if (!io->is_open)
        return;
    pthread_mutex_lock(&io->lock);
    io->is_closing = true;
    pthread_cond_signal(&io->wake_thread);
    pthread_mutex_unlock(&io->lock);
    pthread_join(io->thread, NULL);
    uv_close((uv_handle_t *)&io->wake_loop, NULL);
}

void io_thread_submit(struct io_thread *io, struct io_task *task)
{
    io->unfinished++;
    pthread_mutex_lock(&io->lock);
    STAILQ_INSERT_TAIL(&io->waiting, task, link);
    pthread_mutex_unlock(&io->lock);
    pthread_cond_signal(&io->wake_thread);
}
