/* One user's jobs by priority, and within a priority by fair queueing among their connections. Each
 * job is stamped with its client's next turn, and a client that was idle rejoins at the present
 * one, so a thousand jobs of one client delay another's by one. It takes no lock. */
#pragma once

#include "protocol/methods.h"

enum queue_kind { QUEUE_ADMISSION, QUEUE_WORKERS, QUEUE_KINDS };

/* A member of whatever is queued; in one queue at a time. */
struct queue_entry {
    int priority;
    uint64_t turn, arrival;
    size_t position; /* From 1; 0 if it is not queued. */
    bool is_short;   /* Its next step ends soon. Set it before queue_push(). */
};

/* A virtual time for each priority, zero at first. With one clock for all, an urgent job would
 * advance it past its client's backlog, and other clients would then queue behind all of that. */
struct turns {
    uint64_t by_priority[2 * MAX_PRIORITY + 1];
};

/* A zeroed value is empty. */
struct queue {
    struct queue_entry **heap;
    size_t count, capacity, short_count;
    uint64_t arrivals;
    struct turns present;
};

/* Makes sure that queue_push() has room while at most `count` entries are queued. */
bool queue_reserve(struct queue *queue, size_t count);
void queue_free(struct queue *queue);

/* `latest` is the client's, and is used with this queue alone. */
void queue_push(struct queue *queue, struct queue_entry *entry, int priority, struct turns *latest);

/* The first short entry of the highest priority that is queued, or NULL. */
struct queue_entry *queue_first_short(const struct queue *queue);
/* Both give NULL if the queue is empty. */
struct queue_entry *queue_first(const struct queue *queue);
struct queue_entry *queue_pop(struct queue *queue);

void queue_remove(struct queue *queue, struct queue_entry *entry);
/* Puts a removed entry back in the place that it had. */
void queue_reinsert(struct queue *queue, struct queue_entry *entry);
/* Moves a queued entry ahead of every priority, as a short one. */
void queue_hurry(struct queue *queue, struct queue_entry *entry);
