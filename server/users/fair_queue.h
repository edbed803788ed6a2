/* A queue for each user, and the users in turn. Priority has no meaning between them. It takes no
 * lock. */
#pragma once

#include "server/users/queue.h"

#include <sys/queue.h>

/* A zeroed value is empty. */
struct user_queue {
    struct queue jobs;
    TAILQ_ENTRY(user_queue) link;
};

struct fair_queue {
    TAILQ_HEAD(, user_queue) users; /* Those with a job queued; the longest unserved first. */
    size_t count;                   /* Of jobs. */
};

void fair_queue_init(struct fair_queue *queue);

/* These do to user->jobs what their namesakes in queue.h do. */
void fair_queue_push(struct fair_queue *queue, struct user_queue *user, struct queue_entry *entry,
                     int priority, struct turns *latest);
void fair_queue_remove(struct fair_queue *queue, struct user_queue *user,
                       struct queue_entry *entry);
void fair_queue_reinsert(struct fair_queue *queue, struct user_queue *user,
                         struct queue_entry *entry);

/* Removes an entry that is being served, which sends its user to the back. */
void fair_queue_take(struct fair_queue *queue, struct user_queue *user, struct queue_entry *entry);
