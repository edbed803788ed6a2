#include "cpu/runtime/team.h"

#include "runtime/parallel.h"

#include <stdalign.h>

/* Waking a team costs about as much as running a range or two. */
enum { FEWEST_PARALLEL_RANGES = 4 };

struct loop {
    range_function *body;
    void *context;
    const struct control *control;
    uint64_t end, range_size;
    double deadline_ms; /* 0 for none. */
    alignas(CACHE_LINE) uint64_t next;
};

uint32_t team_size(const struct cpu_tuning *tuning, uint64_t ranges)
{
    return ranges < FEWEST_PARALLEL_RANGES ? 1 : tuning->threads;
}

/* A range once taken is always finished, so the finished ones are those before `next`. */
static void take_ranges(void *context, uint32_t thread)
{
    struct loop *loop = context;
    while (!control_stopped(loop->control)) {
        uint64_t begin = __atomic_fetch_add(&loop->next, loop->range_size, __ATOMIC_RELAXED);
        if (begin >= loop->end)
            return;
        uint64_t end = smaller(begin + loop->range_size, loop->end);
        loop->body(loop->context, (struct team_range){begin, end, thread});
        if (loop->deadline_ms > 0 && now_ms() >= loop->deadline_ms)
            return;
    }
}

static bool run_loop(struct call *call, struct loop *loop)
{
    if (!call_continues(call))
        return false;
    uint64_t ranges = divide_up(loop->end - loop->next, loop->range_size);
    parallel_run(team_size(call->tuning, ranges), take_ranges, loop);
    return call_continues(call);
}

bool team_for_ranges(struct call *call, uint64_t count, uint64_t range_size, range_function *body,
                     void *context)
{
    struct loop loop = {body, context, call->control, .end = count, .range_size = range_size};
    return run_loop(call, &loop);
}

bool team_for(struct call *call, uint64_t count, range_function *body, void *context)
{
    return team_for_ranges(call, count, call->tuning->grain, body, context);
}

bool team_for_items(struct call *call, uint64_t count, uint32_t item_steps, range_function *body,
                    void *context)
{
    return team_for_ranges(call, count, divide_up(call->tuning->grain, item_steps), body, context);
}

struct list_loop {
    const uint64_t *offsets;
    uint32_t lists;
    range_function *body;
    void *context;
};

uint64_t first_list_from_step(const uint64_t *offsets, uint32_t lists, uint64_t step)
{
    uint64_t low = 0, high = lists;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        if (offsets[middle] + middle < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void run_lists_starting_in(void *context, struct team_range steps)
{
    const struct list_loop *loop = context;
    struct team_range lists = {first_list_from_step(loop->offsets, loop->lists, steps.begin),
                               first_list_from_step(loop->offsets, loop->lists, steps.end),
                               steps.thread};
    if (lists.begin < lists.end)
        loop->body(loop->context, lists);
}

bool team_for_lists(struct call *call, const uint64_t *offsets, uint32_t lists,
                    range_function *body, void *context)
{
    struct list_loop loop = {offsets, lists, body, context};
    return !call->failed && team_for(call, offsets[lists] + lists, run_lists_starting_in, &loop);
}

bool team_slice(struct call *call, uint64_t *next, uint64_t end, range_function *body,
                void *context)
{
    struct loop loop = {
        body,         context,         call->control,
        .end = end,   .range_size = 1, .deadline_ms = now_ms() + call->tuning->slice_ms,
        .next = *next};
    bool ok = run_loop(call, &loop);
    *next = smaller(loop.next, end);
    return ok;
}
