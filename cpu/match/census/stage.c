#include "cpu/match/census/stage.h"

void stage_deal(struct stage *stage, struct stride stride)
{
    stage->stride = stride;
    stage->next = 0;
    stage->end =
        stride.first < stage->units ? divide_up(stage->units - stride.first, stride.step) : 0;
    stage->workers.ran_out = false;
}

uint64_t stage_unclaimed(const struct stage *stage)
{
    return stage->end - smaller(stage->next, stage->end);
}

struct stride stage_give_all(struct stage *stage)
{
    struct stride given = {stride_at(stage->stride, stage->next), stage->stride.step};
    stage->end = stage->next;
    return given;
}

struct stride stage_give_half(struct stage *stage)
{
    struct stride all = stage_give_all(stage);
    stage_deal(stage, (struct stride){all.first, 2 * all.step});
    return (struct stride){all.first + all.step, 2 * all.step};
}

bool stage_is_done(const struct stage *stage)
{
    return stage->workers.burst ? stage->workers.ran_out : stage->next == stage->end;
}

static void run_unit(void *context, struct team_range index)
{
    const struct stage *stage = context;
    uint64_t unit = stride_at(stage->stride, index.begin);
    stage->body(stage->context, (struct team_range){unit, unit + 1, index.thread});
}

/* Once the roots are gone, idle workers help with those that are still being worked on. */
static void feed_idle_workers(struct stage *stage)
{
    const struct branching *branching = stage->branching;
    uint32_t branch[BRANCH_WORDS];
    if (!branching || stage_unclaimed(stage) || cpu_workers_is_alone(&stage->workers))
        return;
    while (branching->has_idle_worker(stage->context) && branching->give(stage->context, branch))
        branching->take(stage->context, branch);
}

void stage_run(struct call *call, struct stage *stage, double deadline_ms)
{
    if (stage->workers.burst) {
        feed_idle_workers(stage);
        cpu_workers_round(call, &stage->workers, deadline_ms);
    } else if (!stage_is_done(stage)) {
        team_slice(call, &stage->next, stage->end, run_unit, stage);
    }
}
