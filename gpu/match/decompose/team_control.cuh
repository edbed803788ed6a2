/* What a team's first thread does between two turns of work. */
#pragma once

#include "gpu/match/decompose/team.cuh"

enum { CHUNKS_PER_WARP = 2 };

/* Goes on to the next vertex of `level`, or of the nearest one above that has any left. */
static __forceinline__ __device__ void next_vertex(const struct core_launch &launch, uint32_t level)
{
    struct core_team *team = own_team();
#pragma unroll 1
    for (; level; level--) {
        struct bound_step *fixing = step_at(team->fixing[level - 1]);
        if (fixing->cursor == fixing->table.most)
            continue;
        team->fixed[level] = slot_vertex(fixing->table, fixing->cursor);
        team->factor = fixing->factor * slot_value(fixing->table, fixing->cursor++);
        for (int place = 0; place < PLACES; place++)
            team->tops[place] = fixing->tops[place];
        team->step_number = team->fixing[level - 1] + 1;
        team->phase = OPENING;
        return;
    }
    if (team->slab) {
        __threadfence();
        atomicExch(&launch.slab_locks[team->slab - 1], 0U);
        team->slab = 0;
    }
    team->phase = BETWEEN_ROOTS;
}

/* Returns the level whose next vertex is due, or -1 if the next step is. */
static __forceinline__ __device__ int close_step()
{
    struct core_team *team = own_team();
    struct bound_step *own = step_at(team->step_number);
    int action = own->step.action, level = own->step.level;
    if (action != PUSH)
        own->table.most = team->added;
    if (action == FIX) {
        team->fixing[level] = team->step_number;
        own->cursor = 0;
        own->factor = team->factor;
        for (int place = 0; place < PLACES; place++)
            own->tops[place] = team->tops[place];
        return level + 1;
    }
    if (action == MULTIPLY)
        team->factor *= team->sum;
    team->step_number++;
    team->phase = OPENING;
    return (action == MULTIPLY ? team->sum != 0 : action < FIX && team->added) ? -1 : level;
}

/* False if no task is left. A root that cannot match leaves the phase as it is. Tickets rise, so
 * the last task's segment is where the search for the next one's begins. */
static __forceinline__ __device__ bool next_root(const struct core_launch &launch)
{
    struct core_team *team = own_team();
    struct root_task *task = &team->task;
    if (task->root == task->end_root) {
        uint32_t ticket = atomicAdd(&launch.counters->tickets, 1U);
        if (ticket >= launch.task_count)
            return false;
        uint64_t number = launch.tasks.next + ticket * launch.tasks.stride;
#pragma unroll 1
        while (launch.segments[team->segment].end_task <= number)
            team->segment++;
        *task = root_task_at(&launch.segments[team->segment], 1, number);
        team->chunk_shift = (uint8_t)launch.segments[team->segment].chunk_shift;
    }
    if (task->program != team->program) {
        team->phase = BINDING;
        return true;
    }
    uint32_t root = team->fixed[0] = task->root++;
    if (team->label != NO_LABEL && launch.labels[root] != team->label)
        return true;
    team->factor = team->root_weights ? team->root_weights[root] * team->times : team->times;
    team->tops[NEAR] = team->tops[OWN] = team->tops[SLAB] = 0;
    team->step_number = 0;
    team->phase = team->factor ? OPENING : BETWEEN_ROOTS;
    return true;
}

static __forceinline__ __device__ struct bounds both(struct bounds one, struct bounds other)
{
    uint32_t low = larger(one.low, other.low);
    return {low, larger(low, smaller(one.high, other.high))};
}

static __forceinline__ __device__ uint32_t near_bytes_left(const struct core_launch &launch)
{
    return (uint32_t)launch.room[NEAR] - own_team()->tops[NEAR] * TABLE_ALIGNMENT;
}

/* Finds the step's x, and as much as is plain of its table's size. False if there are none. Its
 * bounds lie within the ranges of the tables that it looks up. */
static __forceinline__ __device__ bool open_step(const struct core_launch &launch)
{
    struct core_team *team = own_team();
    struct bound_step *own = step_at(team->step_number);
    const struct core_step &step = own->step;
    struct bounds outer = bounds_of(&step.outer, team->fixed, launch.vertices), inner = outer;
    uint32_t most = UINT32_MAX, items;
#pragma unroll 1
    for (int i = 0; i < step.lookup_count; i++) {
        outer = both(outer, step_at(step.lookups[i])->table.range);
        most = smaller(most, step_at(step.lookups[i])->table.most);
    }
    if (step.inner.lists)
        inner = bounds_of(&step.inner, team->fixed, launch.vertices);
    if (step.inner_lookup != NO_TABLE)
        inner = both(inner, step_at(step.inner_lookup)->table.range);
    if (outer.low == outer.high || inner.low == inner.high)
        return false;

    if (step.outer.lists) {
        int side = (step.outer.after >> step.source & 1) - (step.outer.before >> step.source & 1);
        struct entries list = roughly_within(list_side(own->outer, team->fixed[step.source], side),
                                             own->outer.ids, outer, launch.vertices);
        if (!(items = list.length))
            return false;
        const uint32_t *ids = own->outer.ids + (team->first_entry = list.first);
        if (step.action == FILL)
            outer = both(outer, {__ldg(ids), __ldg(ids + items - 1) + 1});
        most = smaller(most, items);
    } else {
        items = step_at(step.source)->table.slots;
        most = smaller(most, step_at(step.source)->table.most);
    }
    if (step.action == PUSH)
        most = step.inner_lookup == NO_TABLE ? UINT32_MAX : step_at(step.inner_lookup)->table.most;
    struct bounds range = own->table.range = step.action == PUSH ? inner : outer;
    own->table.most = smaller(most, range.high - range.low);
    team->outer = outer;
    team->inner = inner;
    team->items = items;
    uint32_t chunks = (items + WARP_THREADS - 1) / WARP_THREADS;
    if (blockDim.x > WARP_THREADS)
        chunks = larger(chunks, smaller(items >> team->chunk_shift,
                                        blockDim.x / WARP_THREADS * CHUNKS_PER_WARP));
    team->chunks = step.inner.lists ? chunks : 0;
    team->next_chunk = team->added = 0;
    team->sum = 0;
    team->phase = step.action > FIX ? WORKING : PLACING;
    if (most == UINT32_MAX &&
        !whole_range_is_cheap(&step, range.high - range.low, near_bytes_left(launch)))
        team->phase = SIZING;
    return true;
}

static __forceinline__ __device__ bool take_slab(const struct core_launch &launch)
{
    struct core_team *team = own_team();
    uint32_t slab = (blockIdx.x + team->attempts++) % launch.slab_count;
    if (atomicCAS(&launch.slab_locks[slab], 0U, 1U))
        return false;
    __threadfence();
    team->slab = slab + 1;
    return true;
}

/* The phase stays as it is if the team must wait for a slab. */
static __forceinline__ __device__ void place_table(const struct core_launch &launch)
{
    struct core_team *team = own_team();
    struct bound_step *own = step_at(team->step_number);
    struct team_table *table = &own->table;
    uint32_t near = near_bytes_left(launch);
    struct table_shape shape =
        choose_shape(&own->step, table->range.high - table->range.low, table->most, near);
    int place = shape.bytes <= near ? NEAR
                : (uint64_t)team->tops[OWN] * TABLE_ALIGNMENT + shape.bytes <= launch.room[OWN]
                    ? OWN
                    : SLAB;
    if (place == SLAB && !team->slab && !take_slab(launch))
        return;
    uint64_t top = (uint64_t)team->tops[place] * TABLE_ALIGNMENT;
    table->near = place == NEAR ? launch.state_bytes + (uint32_t)top : 0;
    table->memory = place == NEAR  ? dynamic_shared<char>() + table->near
                    : place == OWN ? launch.own + blockIdx.x * launch.room[OWN] + top
                                   : launch.slabs + (team->slab - 1) * launch.room[SLAB] + top;
    table->slots = shape.slots;
    table->layout = (uint8_t)shape.layout;
    team->tops[place] += (uint32_t)(shape.bytes / TABLE_ALIGNMENT);
    team->phase = shape.layout == LISTED ? WORKING : CLEARING;
}

/* Leaves the team with work, waiting for a slab, or stopped. It does something in every slice. */
static __forceinline__ __device__ void direct_team(const struct core_launch &launch)
{
    struct core_team *team = own_team();
    int level = -1;
    bool is_late = team->has_worked && time_is_up(launch);
    if (!team->has_worked) {
        team->has_worked = true;
    } else if (team->phase >= CLEARING) {
        team->phase = WORKING;
        if (team->next_chunk >= team->chunks)
            level = close_step();
    } else if (team->phase == SIZING) {
        uint32_t *most = &step_at(team->step_number)->table.most;
        *most = (uint32_t)smaller<uint64_t>(*most, (uint64_t)team->sum);
        team->phase = PLACING;
    } else if (team->phase == BINDING) {
        team->program = team->task.program;
        team->phase = BETWEEN_ROOTS;
    }
#pragma unroll 1
    for (;;) {
        if (level >= 0)
            next_vertex(launch, (uint32_t)level);
        if (is_late || team->phase > OPENING)
            break;
        level = -1;
        if (team->phase == BETWEEN_ROOTS)
            is_late = !next_root(launch);
        else if (!open_step(launch))
            level = step_at(team->step_number)->step.level;
        is_late |= (level >= 0 || team->phase == BETWEEN_ROOTS) && time_is_up(launch);
    }
    if (!is_late && team->phase == PLACING)
        place_table(launch);
    team->stops = is_late;
}
