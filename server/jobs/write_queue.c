#include "server/jobs/write_queue.h"

#include <string.h>

void write_queue_init(struct write_queue *write_queue, struct cleanup_queue *cleanup,
                      void (*on_turn)(void *job))
{
    *write_queue = (struct write_queue){.cleanup = cleanup, .on_turn = on_turn};
    TAILQ_INIT(&write_queue->active);
    TAILQ_INIT(&write_queue->waiting);
}

static struct job *first_for(const struct job_list *list, const char *graph)
{
    struct job *first = NULL, *job;
    TAILQ_FOREACH (job, list, write_queue_link)
        if ((!first || job->priority > first->priority) && strcmp(job->graph, graph) == 0)
            first = job;
    return first;
}

static void give_turn(struct write_queue *write_queue, struct job *job, bool may_start_at_once)
{
    job->has_turn = true;
    TAILQ_INSERT_TAIL(&write_queue->active, job, write_queue_link);
    if (may_start_at_once)
        write_queue->on_turn(job);
    else
        cleanup_add(write_queue->cleanup, NULL, write_queue->on_turn, job);
}

void write_queue_enter(struct write_queue *write_queue, struct job *job)
{
    if (first_for(&write_queue->active, job->graph))
        TAILQ_INSERT_TAIL(&write_queue->waiting, job, write_queue_link);
    else
        give_turn(write_queue, job, !cleanup_pending(write_queue->cleanup));
}

void write_queue_leave(struct write_queue *write_queue, struct job *job)
{
    if (!job->has_turn) {
        TAILQ_REMOVE(&write_queue->waiting, job, write_queue_link);
        return;
    }
    TAILQ_REMOVE(&write_queue->active, job, write_queue_link);
    struct job *next = first_for(&write_queue->waiting, job->graph);
    if (next) {
        TAILQ_REMOVE(&write_queue->waiting, next, write_queue_link);
        give_turn(write_queue, next, false); /* The one that is ending has yet to be answered. */
    }
}
