#include "server/users/queue.h"

#include <stdlib.h>

enum { HURRIED = MAX_PRIORITY + 1 };

static uint64_t *turn_at(struct turns *turns, int priority)
{
    return &turns->by_priority[priority + MAX_PRIORITY];
}

static bool precedes(const struct queue_entry *a, const struct queue_entry *b)
{
    if (a->priority != b->priority)
        return a->priority > b->priority;
    return a->turn != b->turn ? a->turn < b->turn : a->arrival < b->arrival;
}

static void put(struct queue *queue, size_t position, struct queue_entry *entry)
{
    queue->heap[position] = entry;
    entry->position = position;
}

/* Puts `entry` where it belongs, starting from the vacant `position`. */
static void settle(struct queue *queue, size_t position, struct queue_entry *entry)
{
    struct queue_entry **heap = queue->heap;
    for (; position > 1 && precedes(entry, heap[position / 2]); position /= 2)
        put(queue, position, heap[position / 2]);
    for (size_t child; (child = 2 * position) <= queue->count; position = child) {
        child += child < queue->count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], entry))
            break;
        put(queue, position, heap[child]);
    }
    put(queue, position, entry);
}

bool queue_reserve(struct queue *queue, size_t count)
{
    if (count <= queue->capacity)
        return true;
    struct queue_entry **heap = reallocarray(queue->heap, 2 * count + 1, sizeof *heap);
    if (!heap)
        return false;
    queue->heap = heap;
    queue->capacity = 2 * count;
    return true;
}

void queue_free(struct queue *queue)
{
    free(queue->heap);
    *queue = (struct queue){0};
}

void queue_push(struct queue *queue, struct queue_entry *entry, int priority, struct turns *latest)
{
    uint64_t present = *turn_at(&queue->present, priority), *turn = turn_at(latest, priority);
    *turn = *turn < present ? present : *turn + 1;
    *entry = (struct queue_entry){priority, *turn, queue->arrivals++, 0, entry->is_short};
    queue_reinsert(queue, entry);
}

struct queue_entry *queue_first(const struct queue *queue)
{
    return queue->count ? queue->heap[1] : NULL;
}

struct queue_entry *queue_first_short(const struct queue *queue)
{
    struct queue_entry *first = NULL;
    for (size_t at = 1; queue->short_count && at <= queue->count; at++) {
        struct queue_entry *entry = queue->heap[at];
        if (entry->is_short && entry->priority == queue->heap[1]->priority &&
            (!first || precedes(entry, first)))
            first = entry;
    }
    return first;
}

struct queue_entry *queue_pop(struct queue *queue)
{
    struct queue_entry *entry = queue_first(queue);
    if (!entry)
        return NULL;
    if (entry->priority != HURRIED && entry->turn > *turn_at(&queue->present, entry->priority))
        *turn_at(&queue->present, entry->priority) = entry->turn;
    queue_remove(queue, entry);
    return entry;
}

void queue_remove(struct queue *queue, struct queue_entry *entry)
{
    struct queue_entry *last = queue->heap[queue->count--];
    if (last != entry)
        settle(queue, entry->position, last);
    entry->position = 0;
    queue->short_count -= entry->is_short;
}

void queue_reinsert(struct queue *queue, struct queue_entry *entry)
{
    queue->short_count += entry->is_short;
    settle(queue, ++queue->count, entry);
}

void queue_hurry(struct queue *queue, struct queue_entry *entry)
{
    queue->short_count += !entry->is_short;
    entry->is_short = true;
    entry->priority = HURRIED;
    entry->turn = 0;
    settle(queue, entry->position, entry);
}
