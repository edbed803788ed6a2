/* A step's work, by all threads of a team. */
#pragma once

#include "gpu/match/decompose/inner_lists.cuh"

/* The x at an item, and its entry or the weight of its edge; which is 0 if there is no x. */
static __forceinline__ __device__ uint64_t item_at(const struct bound_step *own, uint32_t item,
                                                   uint32_t *x)
{
    const struct core_team *team = own_team();
    uint64_t value;
    if (own->step.outer.lists) {
        uint64_t entry = team->first_entry + item;
        *x = __ldg(own->outer.ids + entry);
        value = own->outer.values ? __ldg((const uint64_t *)own->outer.values + entry) : 1;
    } else {
        const struct team_table &source = step_at(own->step.source)->table;
        *x = slot_vertex(source, item);
        value = slot_value(source, item);
    }
    return is_within(*x, team->outer) ? value : 0;
}

static __device__ __noinline__ void add_at_ends(const struct core_launch &launch, uint32_t x,
                                                uint128_t amount)
{
    const struct core_team *team = own_team();
    add_to_result(launch.result, team->ends, team->fixed, x, amount * team->factor);
}

/* False if it has not gone to the step's table. */
static __forceinline__ __device__ bool store(const struct bound_step *own, uint32_t x,
                                             uint64_t value)
{
    struct core_team *team = own_team();
    const struct team_table &made = own->table;
    if (own->step.action == FILL) {
        table_add(made, x, value, false);
        return true;
    }
    if (!task_takes(&team->task, own->step.level, team->fixed, x))
        return false;
    uint32_t slot = atomicAdd(&team->added, 1U);
    table_keys(made)[slot] = x + 1;
    if (made.width == WIDE)
        ((uint64_t *)made.memory)[slot] = value;
    else
        ((uint32_t *)made.memory)[slot] = (uint32_t)value;
    return false;
}

/* This lane's next item, or NOT_FOUND if its warp has no more. A chunk takes every so-manieth item,
 * and so has long lists and short ones alike. */
static __forceinline__ __device__ uint32_t next_item(const struct core_launch &launch,
                                                     uint32_t turn)
{
    struct core_team *team = own_team();
    uint32_t chunks = team->chunks, chunk = chunks;
    if (!chunks) {
        uint32_t item = turn * blockDim.x + threadIdx.x;
        return item - warp_lane() < team->items ? item : NOT_FOUND;
    }
    if (warp_lane() == 0 && (turn == 0 || !time_is_up(launch)))
        chunk = atomicAdd(&team->next_chunk, 1U);
    chunk = __shfl_sync(WHOLE_WARP, chunk, 0);
    return chunk < chunks ? chunk + warp_lane() * chunks : NOT_FOUND;
}

/* Returns this thread's part of a total over the graph. */
static __forceinline__ __device__ uint128_t work_on_step(const struct core_launch &launch)
{
    struct core_team *team = own_team();
    const struct bound_step *own = step_at(team->step_number);
    const struct core_step &step = own->step;
    bool is_last = is_last_step(&step), credits = is_last && team->ends[1] == AT_Y;
    bool is_summed =
        step.action == MULTIPLY || (is_last && team->ends[0] != AT_X && team->ends[1] != AT_X);
    uint128_t sum = 0;
    uint32_t added = 0, turn = 0;
#pragma unroll 1
    for (uint32_t item, x = 0; (item = next_item(launch, turn)) != NOT_FOUND; turn++) {
        uint128_t value = item < team->items ? item_at(own, item, &x) : 0;
#pragma unroll 1
        for (int i = 0; i < step.lookup_count && value; i++)
            value *= table_find(step_at(step.lookups[i])->table, x);
        if (value && own->weights)
            value *= own->weights[x];
        if (step.inner.lists) {
            struct entries list = {};
            if (value)
                list = roughly_within(list_side(own->inner, x, step.inner_order), own->inner.ids,
                                      team->inner, launch.vertices);
            bool pools = is_summed && !__ballot_sync(WHOLE_WARP, value >> 64 != 0);
            uint128_t pooled = 0;
            uint64_t inner = through_lists(launch, own, list,
                                           (uint64_t)value * (credits ? (uint64_t)team->factor : 1),
                                           credits, pools ? &pooled : NULL);
            sum += pooled;
            added |= step.action == PUSH && inner;
            value = pools || credits || step.action == PUSH ? 0 : value * inner;
        }
        sum += value;
        if (value && !is_summed && is_last)
            add_at_ends(launch, x, value);
        else if (value && !is_summed)
            added += store(own, x, (uint64_t)value);
    }

    if (!turn)
        return 0;
    if (step.action < FIX && !is_last) {
        added = __reduce_add_sync(WHOLE_WARP, added);
        if (warp_lane() == 0)
            atomicAdd(&team->added, added);
    } else if (is_last && team->ends[0] == NOWHERE) {
        return sum * team->factor;
    } else if ((is_summed || (is_last && team->further_ends)) &&
               (sum = lanes_sum_wide(sum, WARP_THREADS))) {
        if (warp_lane() == 0 && !is_last)
            atomic_add_wide(&team->sum, sum);
        else if (warp_lane() == 0 && is_summed)
            add_at_ends(launch, 0, sum);
        if (is_last && team->further_ends >> warp_lane() & 1)
            atomic_add_wide((uint128_t *)launch.result.values + team->fixed[warp_lane()],
                            sum * team->factor);
    }
    return 0;
}

/* Bounds the entries of a push by the lengths of its lists. */
static __forceinline__ __device__ void size_step()
{
    struct core_team *team = own_team();
    const struct bound_step *own = step_at(team->step_number);
    uint64_t entries = 0;
#pragma unroll 1
    for (uint32_t item = threadIdx.x, x; item < team->items; item += blockDim.x)
        if (item_at(own, item, &x))
            entries += list_side(own->inner, x, own->step.inner_order).length;
    warp_add((uint64_t *)&team->sum, entries);
}

static __forceinline__ __device__ void clear_table(const struct team_table &table)
{
    uint64_t bytes = shape_of_table(table.layout, table.width, table.slots).bytes;
    uint4 *end = (uint4 *)(table.memory + bytes);
#pragma unroll 2
    for (uint4 *word = (uint4 *)table.memory + threadIdx.x; word < end; word += blockDim.x)
        *word = make_uint4(0, 0, 0, 0);
}

/* Brings the task's program into shared memory, a step for each thread. */
static __forceinline__ __device__ void bind_program(const struct core_launch &launch)
{
    struct core_team *team = own_team();
    const struct core_program *program = &launch.programs[team->task.program];
    auto values_of = [&](uint16_t node) { return node ? launch.views[node].values : NULL; };
    if (threadIdx.x == 0) {
        team->label = program->label;
        team->root_weights = (const uint128_t *)values_of(program->weights);
        team->times = program->times;
        team->further_ends = program->further_ends;
        team->ends[0] = program->ends[0];
        team->ends[1] = program->ends[1];
    }
    if (threadIdx.x >= program->step_count)
        return;
    struct bound_step *own = step_at(threadIdx.x);
    const struct core_step &step = own->step = program->steps[threadIdx.x];
    own->outer = launch.views[step.outer.lists];
    own->outer.values = values_of(step.outer.weights);
    own->inner = launch.views[step.inner.lists];
    own->inner.values = values_of(step.inner.weights);
    own->weights = (const uint128_t *)values_of(step.weights);
    own->table.width = step.width;
}
