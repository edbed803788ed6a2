#include "server/jobs/succession.h"

#include <string.h>

void succession_init(struct succession *succession, struct chores *chores,
                     void (*on_turn)(void *job))
{
    *succession = (struct succession){.chores = chores, .on_turn = on_turn};
    TAILQ_INIT(&succession->refcount);
    TAILQ_INIT(&succession->waiting);
}

static struct job *first_for(const struct job_list *list, const char *graph)
{
    struct job *first = NULL, *job;
    TAILQ_FOREACH (job, list, succession_link)
        if ((!first || job->priority > first->priority) && strcmp(job->graph, graph) == 0)
            first = job;
    return first;
}

static void give_turn(struct succession *succession, struct job *job, bool may_start_at_once)
{
    job->has_turn = true;
    TAILQ_INSERT_TAIL(&succession->refcount, job, succession_link);
    if (may_start_at_once)
        succession->on_turn(job);
    else
        chores_add(succession->chores, NULL, succession->on_turn, job);
}

void succession_enter(struct succession *succession, struct job *job)
{
    if (first_for(&succession->refcount, job->graph))
        TAILQ_INSERT_TAIL(&succession->waiting, job, succession_link);
    else
        give_turn(succession, job, !chores_pending(succession->chores));
}

void succession_leave(struct succession *succession, struct job *job)
{
    if (!job->has_turn) {
        TAILQ_REMOVE(&succession->waiting, job, succession_link);
        return;
    }
    TAILQ_REMOVE(&succession->refcount, job, succession_link);
    struct job *next = first_for(&succession->waiting, job->graph);
    if (next) {
        TAILQ_REMOVE(&succession->waiting, next, succession_link);
        give_turn(succession, next, false); /* The one that is ending has yet to be answered. */
    }
}
