#include "server/users/fair_queue.h"

void fair_queue_init(struct fair_queue *queue)
{
    TAILQ_INIT(&queue->users);
    queue->count = 0;
}

static void note_arrival(struct fair_queue *queue, struct user_queue *user)
{
    queue->count++;
    if (user->jobs.count == 1)
        TAILQ_INSERT_TAIL(&queue->users, user, link);
}

void fair_queue_push(struct fair_queue *queue, struct user_queue *user, struct queue_entry *entry,
                     int priority, struct turns *latest)
{
    queue_push(&user->jobs, entry, priority, latest);
    note_arrival(queue, user);
}

void fair_queue_reinsert(struct fair_queue *queue, struct user_queue *user,
                         struct queue_entry *entry)
{
    queue_reinsert(&user->jobs, entry);
    note_arrival(queue, user);
}

void fair_queue_remove(struct fair_queue *queue, struct user_queue *user, struct queue_entry *entry)
{
    queue_remove(&user->jobs, entry);
    queue->count--;
    if (!user->jobs.count)
        TAILQ_REMOVE(&queue->users, user, link);
}

void fair_queue_take(struct fair_queue *queue, struct user_queue *user, struct queue_entry *entry)
{
    if (entry == queue_first(&user->jobs))
        queue_pop(&user->jobs);
    else
        queue_remove(&user->jobs, entry);
    queue->count--;
    TAILQ_REMOVE(&queue->users, user, link);
    if (user->jobs.count)
        TAILQ_INSERT_TAIL(&queue->users, user, link);
}
