/* Portions (jobs/match/portion.h) in kernels and slices. */
#pragma once

#include "gpu/slice.cuh"

extern "C" {
#include "jobs/match/portion.h"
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
