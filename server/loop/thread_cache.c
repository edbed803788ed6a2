#include "server/loop/thread_cache.h"

#include "runtime/deadline.h"
#include "server/loop/spin.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>

enum { IDLE_MS = 5000 };

struct cached_thread {
    /* NULL while it is idle. Atomic and set last, since ThreadSanitizer does not know that
     * sem_clockwait() orders memory. */
    _Atomic(struct task *) task;
    struct inbox *inbox;
    sem_t wake; /* Posted by whoever takes it off the list. */
    LIST_ENTRY(cached_thread) link;
};

/* Static, because idle threads outlive the server. */
static struct {
    pthread_mutex_t lock;
    LIST_HEAD(, cached_thread) idle;        /* The latest first, so that the others can end. */
    _Atomic(struct cached_thread *) latest; /* Only this one spins. */
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void become_idle(struct cached_thread *thread)
{
    pthread_mutex_lock(&cache.lock);
    thread->task = NULL;
    LIST_INSERT_HEAD(&cache.idle, thread, link);
    cache.latest = thread;
    pthread_mutex_unlock(&cache.lock);
}

/* False if it has been given a task meanwhile. */
static bool retire(struct cached_thread *thread)
{
    pthread_mutex_lock(&cache.lock);
    bool is_idle = !thread->task;
    if (is_idle)
        LIST_REMOVE(thread, link);
    pthread_mutex_unlock(&cache.lock);
    return is_idle;
}

static bool await_task(struct cached_thread *thread)
{
    for (double until = spin_deadline(); cache.latest == thread && spin_lasts(until); spin_yield())
        if (sem_trywait(&thread->wake) == 0)
            return true;
    struct timespec until = deadline_after(CLOCK_MONOTONIC, IDLE_MS);
    while (sem_clockwait(&thread->wake, CLOCK_MONOTONIC, &until) != 0)
        if (errno != EINTR && retire(thread))
            return false;
    return true;
}

static void *serve(void *context)
{
    struct cached_thread *thread = context;
    pthread_setname_np(pthread_self(), "gqd-stage");
    do {
        struct task *task = thread->task;
        struct inbox *inbox = thread->inbox;
        task->work(task->context);
        become_idle(thread); /* First, so that whatever follows the task finds this thread. */
        inbox_post(inbox, task);
    } while (await_task(thread));
    sem_destroy(&thread->wake);
    free(thread);
    return NULL;
}

static bool start_thread(struct task *task, struct inbox *inbox)
{
    struct cached_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return false;
    *thread = (struct cached_thread){.task = task, .inbox = inbox};
    sem_init(&thread->wake, 0, 0);
    pthread_t started;
    if (pthread_create(&started, NULL, serve, thread) != 0) {
        free(thread);
        return false;
    }
    pthread_detach(started);
    return true;
}

bool thread_cache_run(struct task *task, struct inbox *inbox)
{
    pthread_mutex_lock(&cache.lock);
    struct cached_thread *thread = LIST_FIRST(&cache.idle);
    if (thread) {
        LIST_REMOVE(thread, link);
        thread->inbox = inbox;
        thread->task = task;
    }
    pthread_mutex_unlock(&cache.lock);
    return thread ? sem_post(&thread->wake) == 0 : start_thread(task, inbox);
}
