/* What a team's first thread does between two turns of work. */
#pragma once

#include "gpu/match/decompose/team.cuh"

/* Clearing so many bytes for each thread takes less time than finding out that fewer would do. */
enum { CHEAP_BYTES_PER_THREAD = 64, CHUNKS_PER_WARP = 2 };

/* Goes on to the next vertex of `level`, or of the nearest one above that has any left. */
static __device__ void next_vertex(const struct core_launch &launch, struct core_team *team,
                                   uint32_t level)
{
    for (; level; level--) {
        struct team_level *own = &team->levels[level];
        const struct team_table &table = team->tables[own->first - 1];
        if (own->cursor == table.most)
            continue;
        team->fixed[level] = slot_vertex(table, own->cursor);
        own->factor = team->levels[level - 1].factor * slot_value(table, own->cursor++);
        for (int place = 0; place < PLACES; place++)
            team->tops[place] = own->tops[place];
        team->step_number = (uint8_t)own->first;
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

static __device__ void close_step(const struct core_launch &launch, struct core_team *team)
{
    const struct core_step &step = team->step;
    uint32_t level = step.level;
    bool goes_on = step.action == MULTIPLY ? team->sum != 0 : step.action < FIX && team->added;
    if (step.action <= FIX) {
        uint32_t *most = &team->tables[team->step_number].most;
        *most = (uint32_t)smaller<uint64_t>(*most, team->added);
    }
    if (step.action == MULTIPLY)
        team->levels[level].factor *= team->sum;
    if (step.action == FIX)
        team->levels[++level] = {0, 0, team->step_number + 1U,
                                 {team->tops[NEAR], team->tops[OWN], team->tops[SLAB]}};
    team->step_number++;
    team->phase = OPENING;
    if (!goes_on)
        next_vertex(launch, team, level);
}

/* False if no task is left. A root that cannot match leaves the phase as it is. */
static __device__ bool next_root(const struct core_launch &launch, struct core_team *team)
{
    struct root_task *task = &team->task;
    if (task->root == task->end_root) {
        uint32_t ticket = atomicAdd(&launch.counters->tickets, 1U);
        if (ticket >= launch.task_count)
            return false;
        *task = root_task_at(launch.segments, launch.segment_count,
                             launch.tasks.next + ticket * launch.tasks.stride);
    }
    const struct core_program *program = &launch.programs[task->program];
    uint32_t root = team->fixed[0] = task->root++;
    if (program->label != NO_LABEL && launch.labels[root] != program->label)
        return true;
    team->levels[0].factor = vertex_weight(launch.views, program->weights, root) * program->times;
    team->ends[0] = program->ends[0];
    team->ends[1] = program->ends[1];
    team->tops[NEAR] = team->tops[OWN] = team->tops[SLAB] = 0;
    team->step_number = 0;
    team->phase = team->levels[0].factor ? OPENING : BETWEEN_ROOTS;
    return true;
}

/* Finds the step's x, and as much as is plain of its table's size. */
static __device__ void open_step(const struct core_launch &launch, struct core_team *team)
{
    const struct core_step step = launch.programs[team->task.program].steps[team->step_number];
    team->step = step;
    struct bounds range = team->outer = bounds_of(&step.outer, team->fixed, launch.vertices);
    team->inner = bounds_of(&step.inner, team->fixed, launch.vertices);
    uint32_t most;
    if (step.outer.lists) {
        const struct node_view &lists = launch.views[step.outer.lists];
        uint16_t own = (uint16_t)(1 << step.source);
        struct reach others = {0, 0, (uint16_t)(step.outer.after & ~own),
                               (uint16_t)(step.outer.before & ~own)};
        int side = (step.outer.after & own) - (step.outer.before & own);
        struct entries list =
            within(list_side(lists, team->fixed[step.source], side), lists.ids, others, range);
        if (list.length && step.action == FILL)
            range = {lists.ids[list.first], lists.ids[list.first + list.length - 1] + 1};
        team->first_entry = list.first;
        most = team->items = list.length;
    } else {
        team->items = team->tables[step.source].slots;
        most = team->tables[step.source].most;
    }
    if (!most) {
        next_vertex(launch, team, step.level);
        return;
    }
    for (int i = 0; i < step.lookup_count; i++)
        most = smaller(most, team->tables[team->step.lookups[i]].most);
    if (step.action == PUSH) {
        range = team->inner;
        most = step.inner_lookup == NO_TABLE ? UINT32_MAX : team->tables[step.inner_lookup].most;
    }
    uint32_t slots = range.high - range.low, warps = blockDim.x / WARP_THREADS;
    team->tables[team->step_number] = {0, range.low, slots, smaller(most, slots), 0, step.width};
    team->chunks = !step.inner.lists
                       ? 0
                       : larger((uint32_t)divide_up(team->items, WARP_THREADS),
                                warps > 1 ? smaller(team->items, warps * CHUNKS_PER_WARP) : 0);
    team->next_chunk = 0;
    team->added = 0;
    team->sum = 0;
    bool is_cheap = table_bytes(DIRECT, step.width, slots) <= blockDim.x * CHEAP_BYTES_PER_THREAD;
    team->phase = step.action > FIX                                                   ? WORKING
                  : step.action == PUSH && step.inner_lookup == NO_TABLE && !is_cheap ? SIZING
                                                                                      : PLACING;
}

static __device__ bool take_slab(const struct core_launch &launch, struct core_team *team)
{
    uint32_t slab = (blockIdx.x + team->attempts++) % launch.slab_count;
    if (atomicCAS(&launch.slab_locks[slab], 0U, 1U))
        return false;
    __threadfence();
    team->slab = slab + 1;
    return true;
}

/* A table over the whole range is the quicker to use, but the slower to clear and to run through.
 * Outside shared memory it is never the larger, which bounds a slab. The phase stays as it is if
 * the team must wait for one. */
static __device__ void place_table(const struct core_launch &launch, struct core_team *team)
{
    struct team_table table = team->tables[team->step_number];
    uint32_t layout = whole_range_layout(table.width);
    uint64_t near = launch.room[NEAR] - (uint64_t)team->tops[NEAR] * TABLE_ALIGNMENT;
    uint64_t slots = fewest_hashed_slots(table.most);
    uint64_t whole = table_bytes(layout, table.width, table.slots);
    uint64_t hashed = table_bytes(HASHED, table.width, slots);
    bool is_worth_clearing = whole <= larger<uint64_t>(blockDim.x * CHEAP_BYTES_PER_THREAD,
                                                       (layout == BITS ? 32 : 4) * hashed);
    if (team->step.action == FIX) {
        layout = LISTED;
        table.slots = table.most;
    } else if (whole > hashed && !(whole <= near && is_worth_clearing)) {
        layout = HASHED;
        table.slots = (uint32_t)(8 * hashed <= near ? 3 * slots : slots);
    }
    table.layout = (uint8_t)layout;

    uint64_t bytes = table_bytes(layout, table.width, table.slots), top = 0;
    int place = NEAR;
    for (;; place++) {
        top = (uint64_t)team->tops[place] * TABLE_ALIGNMENT;
        if (place == SLAB || top + bytes <= launch.room[place])
            break;
    }
    if (place == SLAB && !team->slab && !take_slab(launch, team))
        return;
    table.is_near = place == NEAR;
    table.address = top + (place == NEAR  ? sizeof *team
                           : place == OWN ? (uint64_t)launch.own + blockIdx.x * launch.room[OWN]
                                          : (uint64_t)launch.slabs +
                                                (team->slab - 1) * launch.room[SLAB]);
    team->tops[place] += (uint32_t)(bytes / TABLE_ALIGNMENT);
    team->tables[team->step_number] = table;
    team->phase = layout == LISTED ? WORKING : CLEARING;
}

/* Leaves the team with work, waiting for a slab, or stopped. It does something in every slice. */
static __device__ void direct_team(const struct core_launch &launch, struct core_team *team)
{
    bool is_late = team->has_worked && time_is_up(launch, team);
    if (team->has_worked && team->phase == SIZING) {
        uint32_t *most = &team->tables[team->step_number].most;
        *most = (uint32_t)smaller<uint64_t>(*most, team->added);
        team->added = 0;
        team->phase = PLACING;
    } else if (team->has_worked && team->phase >= CLEARING) {
        team->phase = WORKING;
        if (team->next_chunk >= team->chunks)
            close_step(launch, team);
    }
    team->has_worked = true;
    while (!is_late && team->phase <= OPENING) {
        if (team->phase == OPENING) {
            open_step(launch, team);
        } else if (!next_root(launch, team)) {
            team->stops = true;
            return;
        }
        is_late = team->phase == BETWEEN_ROOTS && time_is_up(launch, team);
    }
    if (!is_late && team->phase == PLACING)
        place_table(launch, team);
    team->stops = is_late;
}
