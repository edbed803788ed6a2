/* A step's work, by all threads of a team. */
#pragma once

#include "gpu/match/decompose/team.cuh"

/* Loads that a lane has under way together. */
enum { LANE_LOADS = 4 };

/* Each lane brings a list, or none. Groups of LANES run through their own lanes' lists in turn, and
 * a lane gets the sum of visit(entry, y, value) over its own. Past a list's end, y is NOT_FOUND. */
template <uint32_t LANES, class Visit>
static __forceinline__ __device__ uint64_t through_lists_by(const uint32_t *ids, struct entries list,
                                                            bool is_mine, uint64_t value,
                                                            Visit visit)
{
    uint32_t lane = warp_lane() % LANES, pending = __ballot_sync(WHOLE_WARP, is_mine);
    uint64_t own = 0;
    if (!pending)
        return own;
    pending &= (WHOLE_WARP >> (WARP_THREADS - LANES)) << (warp_lane() - lane);
    do {
        int owner = __ffs((int)pending) - 1;
        uint64_t first = LANES == 1 ? list.first : __shfl_sync(WHOLE_WARP, list.first, owner & 31);
        uint32_t length = LANES == 1 ? list.length : __shfl_sync(WHOLE_WARP, list.length, owner & 31);
        uint64_t brought = LANES == 1 ? value : __shfl_sync(WHOLE_WARP, value, owner & 31);
        const uint32_t *from = ids + first + lane;
        decltype(visit(0, 0, 0)) sum = 0;
        for (int left = pending ? (int)(length - lane) : 0; left > 0;
             left -= LANE_LOADS * LANES, from += LANE_LOADS * LANES) {
            uint32_t y[LANE_LOADS];
#pragma unroll
            for (int i = 0; i < LANE_LOADS; i++)
                y[i] = left > i * (int)LANES ? __ldg(from + i * LANES) : NOT_FOUND;
#pragma unroll
            for (int i = 0; i < LANE_LOADS; i++)
                sum += visit((uint64_t)(from - ids) + i * LANES, y[i], brought);
        }
        sum = lanes_sum(sum, LANES);
        own = owner == (int)warp_lane() ? sum : own;
        pending &= pending - 1;
    } while (LANES > 1 && (LANES == WARP_THREADS ? pending : __ballot_sync(WHOLE_WARP, pending)));
    return own;
}

enum { GROUP_LANES = 8, LONGEST_FOR_LANE = 8, LONGEST_FOR_GROUP = 160 };

template <class Visit>
static __forceinline__ __device__ uint64_t through_lists(const uint32_t *ids, struct entries list,
                                                         uint64_t value, Visit visit)
{
    bool is_long = list.length > LONGEST_FOR_GROUP, is_short = list.length <= LONGEST_FOR_LANE;
    uint64_t sum = through_lists_by<WARP_THREADS>(ids, list, is_long, value, visit);
    sum += through_lists_by<GROUP_LANES>(ids, list, !is_long && !is_short, value, visit);
    return sum + through_lists_by<1>(ids, list, is_short && list.length, value, visit);
}

/* The y of each lane's x. Returns the sum of their values, or for a push how many it has added.
 * The commonest cases have loops of their own, which know where their tables are. */
static __device__ uint64_t visit_inner(const struct core_launch &launch, const struct core_team *team,
                                       const uint32_t *ids, struct entries list, uint64_t value)
{
    const struct core_step &step = team->step;
    bool looks_up = step.inner_lookup != NO_TABLE, pushes = step.action == PUSH;
    const struct team_table sought = team->tables[looks_up ? step.inner_lookup : 0];
    const struct team_table made = team->tables[team->step_number];
    const uint64_t *weights =
        step.inner.weights ? (const uint64_t *)launch.views[step.inner.weights].values : NULL;
    uint64_t *credited =
        step.action == ADD_TO_END && team->ends[1] == AT_Y ? (uint64_t *)launch.result.values : NULL;
    bool is_near = looks_up && sought.is_near, is_plain = !weights && !credited;
    const uint32_t *near = dynamic_shared<uint32_t>() + (is_near ? sought.address / 4 : 0);
    auto near_slot = [&](uint32_t y) { return smaller(y - sought.low, sought.slots); };
    auto finish = [&](uint64_t entry, uint32_t y, uint64_t brought, uint64_t found) -> uint64_t {
        if (found && weights)
            found *= weights[entry];
        if (found && pushes)
            table_add(made, y, brought * found);
        else if (found && credited)
            atomic_add(&credited[entry], brought * found);
        return pushes ? found != 0 : found;
    };

    if (is_plain && !pushes && is_near && sought.layout == BITS)
        return through_lists(ids, list, 0, [&](uint64_t, uint32_t y, uint64_t) {
            return bit_at(near, near_slot(y));
        });
    if (is_plain && !pushes && is_near && sought.layout == DIRECT && sought.width == NARROW)
        return through_lists(ids, list, 0, [&](uint64_t, uint32_t y, uint64_t) -> uint64_t {
            return near[near_slot(y)];
        });
    if (is_plain && !pushes)
        return through_lists(ids, list, 0, [&](uint64_t, uint32_t y, uint64_t) {
            return table_find(sought, y);
        });
    if (is_plain && !looks_up && made.is_near && made.layout == DIRECT && made.width == NARROW) {
        uint32_t *counters = dynamic_shared<uint32_t>() + made.address / 4;
        through_lists(ids, list, (uint32_t)value, [&](uint64_t, uint32_t y, uint64_t brought) {
            if (y != NOT_FOUND)
                atomicAdd(&counters[y - made.low], (uint32_t)brought);
            return 0U;
        });
        return list.length;
    }
    if (is_near && sought.layout == BITS)
        return through_lists(ids, list, value, [&](uint64_t entry, uint32_t y, uint64_t brought) {
            return finish(entry, y, brought, bit_at(near, near_slot(y)));
        });
    return through_lists(ids, list, value, [&](uint64_t entry, uint32_t y, uint64_t brought) {
        return finish(entry, y, brought, looks_up ? table_find(sought, y) : y != NOT_FOUND);
    });
}

/* The x at an item, and its entry or the weight of its edge; which is 0 if there is no x. */
static __forceinline__ __device__ uint64_t item_at(const struct core_launch &launch,
                                                   const struct core_team *team, uint32_t item,
                                                   uint32_t *x)
{
    const struct core_step &step = team->step;
    if (step.outer.lists) {
        uint64_t entry = team->first_entry + item;
        *x = launch.views[step.outer.lists].ids[entry];
        return step.outer.weights ? ((const uint64_t *)launch.views[step.outer.weights].values)[entry]
                                  : 1;
    }
    const struct team_table &source = team->tables[step.source];
    *x = slot_vertex(source, item);
    return *x >= team->outer.low && *x < team->outer.high ? slot_value(source, item) : 0;
}

static __forceinline__ __device__ uint128_t value_at(const struct core_launch &launch,
                                                     const struct core_team *team, uint32_t item,
                                                     uint32_t *x)
{
    const struct core_step &step = team->step;
    uint128_t value = item_at(launch, team, item, x);
    for (int i = 0; i < step.lookup_count && value; i++)
        value *= table_find(team->tables[step.lookups[i]], *x);
    return value && step.weights ? value * vertex_weight(launch.views, step.weights, *x) : value;
}

/* `x` is needed only if it is one of the ends. */
static __device__ void add_at_ends(const struct core_launch &launch, const struct core_team *team,
                                   uint32_t x, uint128_t amount)
{
    uint32_t first = team->ends[0] == AT_X ? x : team->fixed[team->ends[0]];
    if (team->ends[1] == NOWHERE) {
        atomic_add_wide((uint128_t *)launch.result.values + first, amount);
        return;
    }
    uint32_t second = team->ends[1] == AT_X ? x : team->fixed[team->ends[1]];
    atomic_add((uint64_t *)launch.result.values + entry_of(launch.result, first, second),
               (uint64_t)amount);
}

/* What one thread has found in a step. */
struct findings {
    uint128_t sum;
    uint32_t added;
};

static __forceinline__ __device__ void deliver(const struct core_launch &launch, struct core_team *team,
                                               uint32_t x, uint128_t value,
                                               struct findings *findings)
{
    const struct core_step &step = team->step;
    const struct team_table &made = team->tables[team->step_number];
    if (step.action == FILL) {
        table_add(made, x, (uint64_t)value);
        findings->added++;
    } else if (step.action == FIX) {
        if (step.level == 0 && x % team->task.parts != team->task.part)
            return;
        uint32_t slot = atomicAdd((uint32_t *)&team->added, 1U);
        table_keys(made)[slot] = x + 1;
        if (made.width == WIDE)
            ((uint64_t *)table_memory(made))[slot] = (uint64_t)value;
        else
            ((uint32_t *)table_memory(made))[slot] = (uint32_t)value;
    } else if (step.action == ADD_TO_END && (team->ends[0] == AT_X || team->ends[1] == AT_X)) {
        add_at_ends(launch, team, x, value * team->levels[step.level].factor);
    } else {
        findings->sum += value;
    }
}

/* A chunk takes every so-manieth item, and so has long lists and short ones alike. Its first items
 * go to different groups of lanes. */
static __forceinline__ __device__ void work_on_chunk(const struct core_launch &launch,
                                                     struct core_team *team, uint32_t chunk,
                                                     struct findings *findings)
{
    const struct core_step &step = team->step;
    uint32_t place =
        warp_lane() % GROUP_LANES * (WARP_THREADS / GROUP_LANES) + warp_lane() / GROUP_LANES;
    uint32_t item = chunk + place * team->chunks, x = 0;
    uint128_t value = item < team->items ? value_at(launch, team, item, &x) : 0;
    const struct node_view &lists = launch.views[step.inner.lists];
    struct entries list = {};
    if (value)
        list = within(list_side(lists, x, step.inner_order), lists.ids, step.inner, team->inner);
    if (!__ballot_sync(WHOLE_WARP, list.length))
        return;
    bool credits = step.action == ADD_TO_END && team->ends[1] == AT_Y;
    uint64_t inner = visit_inner(
        launch, team, lists.ids, list,
        (uint64_t)value * (credits ? (uint64_t)team->levels[step.level].factor : 1));
    if (step.action == PUSH)
        findings->added = (uint32_t)smaller<uint64_t>(findings->added + inner, UINT32_MAX);
    else if (inner && !credits)
        deliver(launch, team, x, value * inner, findings);
}

/* Returns this thread's part of a total over the graph. */
static __forceinline__ __device__ uint128_t work_on_step(const struct core_launch &launch,
                                                         struct core_team *team)
{
    const struct core_step &step = team->step;
    struct findings findings = {};
    if (!team->chunks)
        for (uint32_t item = threadIdx.x, x; item < team->items; item += blockDim.x)
            if (uint128_t value = value_at(launch, team, item, &x))
                deliver(launch, team, x, value, &findings);
    for (bool is_first = true; team->chunks; is_first = false) {
        uint32_t chunk = team->chunks;
        if (warp_lane() == 0 && (is_first || !time_is_up(launch, team)))
            chunk = atomicAdd(&team->next_chunk, 1U);
        chunk = __shfl_sync(WHOLE_WARP, chunk, 0);
        if (chunk >= team->chunks)
            break;
        work_on_chunk(launch, team, chunk, &findings);
    }

    uint128_t factor = team->levels[step.level].factor;
    if (step.action < FIX) {
        warp_add(&team->added, findings.added);
    } else if (step.action == MULTIPLY) {
        warp_add_wide(&team->sum, findings.sum);
    } else if (step.action == ADD_TO_END && team->ends[0] == NOWHERE) {
        return findings.sum * factor;
    } else if (step.action == ADD_TO_END) {
        uint128_t sum = warp_sum_wide(findings.sum);
        if (sum && warp_lane() == 0)
            add_at_ends(launch, team, 0, sum * factor);
    }
    return 0;
}

/* Bounds the entries of a push by the lengths of its lists. */
static __forceinline__ __device__ void size_step(const struct core_launch &launch, struct core_team *team)
{
    const struct node_view &lists = launch.views[team->step.inner.lists];
    uint64_t entries = 0;
    for (uint32_t item = threadIdx.x, x; item < team->items; item += blockDim.x)
        if (item_at(launch, team, item, &x))
            entries += list_side(lists, x, team->step.inner_order).length;
    warp_add(&team->added, entries);
}

static __forceinline__ __device__ void clear_table(const struct team_table &table)
{
    uint4 *memory = (uint4 *)table_memory(table);
    uint64_t count = table_bytes(table.layout, table.width, table.slots) / sizeof *memory;
    for (uint64_t i = threadIdx.x; i < count; i += blockDim.x)
        memory[i] = make_uint4(0, 0, 0, 0);
}
