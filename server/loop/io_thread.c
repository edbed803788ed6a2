#include "server/loop/io_thread.h"

#include <string.h>

static void *serve(void *context)
{
    struct io_thread *io = context;
    pthread_mutex_lock(&io->lock);
    while (!io->is_closing) {
        struct task *task = STAILQ_FIRST(&io->waiting);
        if (!task) {
            pthread_cond_wait(&io->wake_thread, &io->lock);
            continue;
        }
        STAILQ_REMOVE_HEAD(&io->waiting, link);
        pthread_mutex_unlock(&io->lock);
        task->work(task->context);
        inbox_post(&io->inbox, task);
        pthread_mutex_lock(&io->lock);
    }
    pthread_mutex_unlock(&io->lock);
    return NULL;
}

bool io_thread_open(struct io_thread *io, uv_loop_t *loop, const char *name, struct error *err)
{
    *io = (struct io_thread){.lock = PTHREAD_MUTEX_INITIALIZER,
                             .wake_thread = PTHREAD_COND_INITIALIZER};
    STAILQ_INIT(&io->waiting);
    if (!inbox_open(&io->inbox, loop, err))
        return false;
    int status = pthread_create(&io->thread, NULL, serve, io);
    if (status != 0) {
        inbox_close(&io->inbox);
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
    inbox_close(&io->inbox);
}

void io_thread_submit(struct io_thread *io, struct task *task)
{
    io->submitted++;
    pthread_mutex_lock(&io->lock);
    STAILQ_INSERT_TAIL(&io->waiting, task, link);
    pthread_mutex_unlock(&io->lock);
    pthread_cond_signal(&io->wake_thread);
}

bool io_thread_is_busy(const struct io_thread *io)
{
    return io->submitted != io->inbox.delivered;
}
