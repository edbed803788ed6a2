#include "server/jobs/queue.h"

#include <limits.h>
#include <stdlib.h>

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

void queue_push(struct queue *queue, struct queue_entry *entry, int priority, uint64_t *last_turn)
{
    *last_turn = *last_turn < queue->turn ? queue->turn : *last_turn + 1;
    *entry = (struct queue_entry){priority, *last_turn, queue->arrivals++, 0};
    settle(queue, ++queue->count, entry);
}

struct queue_entry *queue_first(const struct queue *queue)
{
    return queue->count ? queue->heap[1] : NULL;
}

struct queue_entry *queue_pop(struct queue *queue)
{
    struct queue_entry *entry = queue_first(queue);
    if (entry) {
        if (entry->turn > queue->turn)
            queue->turn = entry->turn;
        queue_remove(queue, entry);
    }
    return entry;
}

void queue_remove(struct queue *queue, struct queue_entry *entry)
{
    struct queue_entry *last = queue->heap[queue->count--];
    if (last != entry)
        settle(queue, entry->position, last);
    entry->position = 0;
}

void queue_hurry(struct queue *queue, struct queue_entry *entry)
{
    entry->priority = INT_MAX;
    entry->turn = 0;
    settle(queue, entry->position, entry);
}
