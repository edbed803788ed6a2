#include "server/jobs/returns.h"

static void on_wake(uv_async_t *wake)
{
    struct returns *returns = wake->data;
    struct returned_jobs jobs = STAILQ_HEAD_INITIALIZER(jobs);
    pthread_mutex_lock(&returns->lock);
    STAILQ_CONCAT(&jobs, &returns->jobs);
    pthread_mutex_unlock(&returns->lock);
    for (struct job *job; (job = STAILQ_FIRST(&jobs));) {
        STAILQ_REMOVE_HEAD(&jobs, return_link);
        returns->on_return(job);
    }
}

bool returns_open(struct returns *returns, uv_loop_t *loop, void (*on_return)(struct job *job))
{
    pthread_mutex_init(&returns->lock, NULL);
    STAILQ_INIT(&returns->jobs);
    returns->on_return = on_return;
    returns->wake.data = returns;
    return uv_async_init(loop, &returns->wake, on_wake) == 0;
}

void returns_close(struct returns *returns)
{
    uv_close((uv_handle_t *)&returns->wake, NULL);
}

void returns_post(struct returns *returns, struct job *job)
{
    /* Waking under the lock means that the handle cannot have been closed meanwhile. */
    pthread_mutex_lock(&returns->lock);
    STAILQ_INSERT_TAIL(&returns->jobs, job, return_link);
    uv_async_send(&returns->wake);
    pthread_mutex_unlock(&returns->lock);
}
