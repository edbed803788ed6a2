/* Every stride-th of some numbered items: the part of them that this rank has yet to do. The items
 * are vertices, or tasks that follow from the graph alone, so a portion means the same on any rank.
 * Neighbouring items are about as dear, so every other one is about half of the work. */
#pragma once

#include "gpu/slice.cuh"

/* A zeroed value is empty. */
struct portion {
    uint64_t next, end, stride;
};

/* An `end` for items that have yet to be counted. It keeps a stride from overflowing. */
static const uint64_t UNCOUNTED_ITEMS = UINT64_C(1) << 48;

static inline uint64_t portion_count(struct portion portion)
{
    return portion.next < portion.end ? divide_up(portion.end - portion.next, portion.stride) : 0;
}

static inline bool portion_is_whole(struct portion portion)
{
    return portion.next == 0 && portion.stride == 1;
}

static inline __device__ bool portion_has(const struct portion &portion, uint64_t item)
{
    return item >= portion.next && item < portion.end &&
           (item - portion.next) % portion.stride == 0;
}

static inline void portion_skip_to(struct portion *portion, uint64_t item)
{
    portion->next += portion_count({portion->next, item, portion->stride}) * portion->stride;
}

static inline void portion_end_at(struct portion *portion, uint64_t end)
{
    portion->end = smaller(portion->end, end);
}

/* Takes out every other item, but never the first, and returns those. */
static inline struct portion portion_halve(struct portion *portion)
{
    if (portion_count(*portion) < 2)
        return {};
    portion->stride *= 2;
    return {portion->next + portion->stride / 2, portion->end, portion->stride};
}

/* How far along all the items it has come. */
static inline struct task_range portion_passed(struct portion portion)
{
    return {smaller(portion.next, portion.end), portion.end};
}

/* In place of slice_task(), for a kernel that portion_slice() runs. */
static inline __device__ uint64_t portion_task(const struct portion &tasks, struct slice_cursor at)
{
    return tasks.next + at.task * tasks.stride;
}

/* Runs a slice if any task remains, and returns what it found. */
template <class... Parameters, class... Arguments>
static uint64_t portion_slice(struct gpu_stream *stream,
                              void (*kernel)(struct slice, struct portion, Parameters...),
                              struct portion *tasks, Arguments... arguments)
{
    struct task_range range = {0, portion_count(*tasks)};
    uint64_t found = slice_next(stream, kernel, &range, *tasks, arguments...);
    tasks->next += range.next * tasks->stride;
    return found;
}
