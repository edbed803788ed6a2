#include "cpu/runtime/team.h"

#include <omp.h>
#include <stdalign.h>

/* Waking a team costs about as much as a share or two. */
enum { FEWEST_PARALLEL_SHARES = 4 };

struct loop {
    share_function *body;
    void *context;
    const struct control *control;
    uint64_t end, share_size;
    double deadline_ms; /* 0 for none. */
    alignas(CACHE_LINE) uint64_t next;
};

/* All or one, because libgomp ends and restarts threads whenever a team's size changes. */
uint32_t team_size(const struct cpu_tuning *tuning, uint64_t shares)
{
    return shares < FEWEST_PARALLEL_SHARES ? 1 : tuning->threads;
}

/* A share once taken is always finished, so the finished ones are those before `next`. */
static void take_shares(struct loop *loop, uint32_t thread)
{
    while (!control_stopped(loop->control)) {
        uint64_t begin = __atomic_fetch_add(&loop->next, loop->share_size, __ATOMIC_RELAXED);
        if (begin >= loop->end)
            return;
        uint64_t end = smaller(begin + loop->share_size, loop->end);
        loop->body(loop->context, (struct team_share){begin, end, thread});
        if (loop->deadline_ms > 0 && now_ms() >= loop->deadline_ms)
            return;
    }
}

static bool run_loop(struct call *call, struct loop *loop)
{
    if (!call_continues(call))
        return false;
    uint32_t threads = team_size(call->tuning, divide_up(loop->end - loop->next, loop->share_size));
    if (threads == 1) {
        take_shares(loop, 0);
    } else {
#pragma omp parallel num_threads(threads)
        take_shares(loop, omp_get_thread_num());
    }
    return call_continues(call);
}

bool team_for_shares(struct call *call, uint64_t count, uint64_t share_size, share_function *body,
                     void *context)
{
    struct loop loop = {body, context, call->control, .end = count, .share_size = share_size};
    return run_loop(call, &loop);
}

bool team_for(struct call *call, uint64_t count, share_function *body, void *context)
{
    return team_for_shares(call, count, call->tuning->grain, body, context);
}

bool team_for_items(struct call *call, uint64_t count, uint32_t item_steps, share_function *body,
                    void *context)
{
    return team_for_shares(call, count, divide_up(call->tuning->grain, item_steps), body, context);
}

struct list_loop {
    const uint64_t *offsets;
    uint32_t lists;
    share_function *body;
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

static void run_lists_starting_in(void *context, struct team_share steps)
{
    const struct list_loop *loop = context;
    struct team_share lists = {first_list_from_step(loop->offsets, loop->lists, steps.begin),
                               first_list_from_step(loop->offsets, loop->lists, steps.end),
                               steps.thread};
    if (lists.begin < lists.end)
        loop->body(loop->context, lists);
}

bool team_for_lists(struct call *call, const uint64_t *offsets, uint32_t lists,
                    share_function *body, void *context)
{
    struct list_loop loop = {offsets, lists, body, context};
    return !call->failed && team_for(call, offsets[lists] + lists, run_lists_starting_in, &loop);
}

bool team_slice(struct call *call, uint64_t *next, uint64_t end, share_function *body,
                void *context)
{
    struct loop loop = {
        body,         context,         call->control,
        .end = end,   .share_size = 1, .deadline_ms = now_ms() + call->tuning->slice_ms,
        .next = *next};
    bool ok = run_loop(call, &loop);
    *next = smaller(loop.next, end);
    return ok;
}

void team_together(const struct cpu_tuning *tuning, uint32_t count, share_function *body,
                   void *context)
{
#pragma omp parallel for schedule(static, 1) num_threads(tuning->threads)
    for (uint32_t item = 0; item < count; item++)
        body(context, (struct team_share){item, item + 1, omp_get_thread_num()});
}
