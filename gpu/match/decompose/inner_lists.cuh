/* A warp's way through the inner lists of up to 32 x, one from each lane. The lists are cut into
 * sectors of memory and laid end to end, and each lane takes a sector at a time. So long lists and
 * short ones keep all lanes busy alike. */
#pragma once

#include "gpu/match/decompose/team.cuh"

struct sector {
    uint32_t slots[SECTOR_IDS]; /* Its y, less the low bound. */
    uint32_t wanted;            /* The mask of those that are in the list and within the bounds. */
};

static __forceinline__ __device__ struct sector load_sector(const uint32_t *ids, int from, int to,
                                                            struct bounds bounds)
{
    uint4 halves[2] = {};
    uint32_t in_list = 0;
    if (to > 0) {
        halves[0] = __ldg((const uint4 *)ids);
        halves[1] = __ldg((const uint4 *)ids + 1);
        in_list = (1U << smaller<int>(to, SECTOR_IDS)) - (1U << larger(from, 0));
    }
    struct sector sector = {{halves[0].x, halves[0].y, halves[0].z, halves[0].w, halves[1].x,
                             halves[1].y, halves[1].z, halves[1].w},
                            0};
#pragma unroll
    for (int i = 0; i < SECTOR_IDS; i++) {
        sector.slots[i] -= bounds.low;
        sector.wanted |= sector.slots[i] < bounds.high - bounds.low ? 1U << i : 0;
    }
    sector.wanted &= in_list;
    return sector;
}

template <class Visit>
static __forceinline__ __device__ void for_each_wanted(const struct sector &sector, Visit visit)
{
#pragma unroll
    for (int i = 0; i < SECTOR_IDS; i++)
        if (sector.wanted >> i & 1)
            visit(i, sector.slots[i]);
}

/* Registers cannot be indexed. */
static __forceinline__ __device__ uint32_t slot_at(const struct sector &sector, int index)
{
    const uint32_t *slots = sector.slots;
    uint32_t a = index & 4 ? slots[4] : slots[0], b = index & 4 ? slots[5] : slots[1];
    uint32_t c = index & 4 ? slots[6] : slots[2], d = index & 4 ? slots[7] : slots[3];
    return index & 2 ? (index & 1 ? d : c) : (index & 1 ? b : a);
}

/* The commonest cases have unrolled loops, which know what their tables are like. */
enum inner_loop { COUNT_BITS, COUNT_KEYS, SUM_DIRECT, PUSH_DIRECT, ONE_BY_ONE };

static __forceinline__ __device__ enum inner_loop
inner_loop_of(const struct bound_step *own, const struct team_table *sought, bool credits)
{
    const struct team_table *direct = own->step.action == PUSH ? &own->table : sought;
    if (!direct || own->inner.values || credits)
        return ONE_BY_ONE;
    if (direct->width == ONLY_ONES)
        return direct->layout == BITS ? COUNT_BITS : COUNT_KEYS;
    if (direct->layout != DIRECT || direct->width != NARROW)
        return ONE_BY_ONE;
    return direct == sought                    ? SUM_DIRECT
           : !sought || sought->layout == BITS ? PUSH_DIRECT
                                               : ONE_BY_ONE;
}

/* Returns the sum of the values of the sector's y, whose x has `brought`. For a push it is whether
 * it has added any, or what that has added to the squares, over `brought`. */
static __forceinline__ __device__ uint64_t visit_sector(
    const struct core_launch &launch, const struct bound_step *own, const struct team_table *sought,
    enum inner_loop loop, bool credits, struct sector sector, uint64_t entry, uint64_t brought)
{
    uint32_t low = own_team()->inner.low, shift = sought ? low - sought->range.low : 0;
    uint64_t sum = 0;
    if (sought && sought->layout == BITS) {
        uint32_t hits = 0;
        auto look_up = [&](const uint32_t *words) {
            for_each_wanted(
                sector, [&](int i, uint32_t slot) { hits |= bit_at(words, slot + shift) << i; });
        };
        if (sought->near)
            look_up(dynamic_shared<uint32_t>() + sought->near / sizeof(uint32_t));
        else
            look_up((const uint32_t *)sought->memory);
        sector.wanted = hits;
        sought = NULL;
    }
    if (sought && sought->layout == HASHED) { /* Most are settled by their first slot. */
        const uint32_t *keys = table_keys(*sought), slots = sought->slots;
        uint32_t taken = 0, hits = 0;
        for_each_wanted(sector, [&](int i, uint32_t slot) {
            uint32_t held = keys[hash_slot(slot + low, slots)];
            taken |= held ? 1U << i : 0;
            hits |= held == slot + low + 1 ? 1U << i : 0;
        });
        hits = loop == COUNT_KEYS ? hits : 0;
        sum = __popc(hits);
        sector.wanted = taken & ~hits;
    }
    if (loop == COUNT_BITS)
        return __popc(sector.wanted);
    if (loop == SUM_DIRECT) {
        const uint32_t *values = (const uint32_t *)sought->memory + shift;
        for_each_wanted(sector, [&](int, uint32_t slot) { sum += values[slot]; });
        return sum;
    }
    if (loop == PUSH_DIRECT) {
        uint32_t *near = dynamic_shared<uint32_t>() + own->table.near / sizeof(uint32_t);
        uint32_t *far = (uint32_t *)own->table.memory, amount = (uint32_t)brought;
        if (own->table.near)
            for_each_wanted(sector,
                            [&](int, uint32_t slot) { sum += atomicAdd(&near[slot], amount); });
        else if (own->step.squares)
            for_each_wanted(sector,
                            [&](int, uint32_t slot) { sum += atomicAdd(&far[slot], amount); });
        else
            for_each_wanted(sector, [&](int, uint32_t slot) { post_add(&far[slot], amount); });
        return own->step.squares ? 2 * sum + (uint64_t)amount * __popc(sector.wanted)
                                 : sector.wanted != 0;
    }
    const uint64_t *weights = (const uint64_t *)own->inner.values;
#pragma unroll 1
    for (; sector.wanted; sector.wanted &= sector.wanted - 1) {
        int i = __ffs((int)sector.wanted) - 1;
        uint32_t y = slot_at(sector, i) + low;
        uint64_t found = sought ? table_find(*sought, y) : 1;
        if (found && weights)
            found *= __ldg(weights + entry + i);
        if (!found)
            continue;
        if (own->step.action == PUSH) {
            uint64_t before = table_add(own->table, y, brought * found, own->step.squares);
            found = own->step.squares ? found * (2 * before + brought * found) : 1;
        } else if (credits) {
            post_add((uint64_t *)launch.result.values + entry + i, brought * found);
        }
        sum += found;
    }
    return sum;
}

/* With `pooled`, which then gets each sector's sum times its x's value, the result means nothing.
 * Otherwise it is the sum over this lane's own list; or for a push, whether it has added any. */
static __forceinline__ __device__ uint64_t through_lists(const struct core_launch &launch,
                                                         const struct bound_step *own,
                                                         struct entries list, uint64_t value,
                                                         bool credits, uint128_t *pooled)
{
    const struct team_table *sought =
        own->step.inner_lookup == NO_TABLE ? NULL : &step_at(own->step.inner_lookup)->table;
    enum inner_loop loop = inner_loop_of(own, sought, credits);
    bool sums_apart = !pooled && !credits && own->step.action != PUSH;
    uint32_t skipped = (uint32_t)list.first % SECTOR_IDS;
    uint32_t sectors = list.length ? (skipped + list.length + SECTOR_IDS - 1) / SECTOR_IDS : 0;
    uint32_t end = sum_through_lane(sectors), start = end - sectors;
    uint32_t total = __shfl_sync(WHOLE_WARP, end, WARP_THREADS - 1);
    /* Of the list, among the ids of all the sectors. Only differences of these are used. */
    uint32_t first_id = start * SECTOR_IDS + skipped;
    uint64_t sum = 0;
#pragma unroll 1
    for (uint32_t round = 0; round < total; round += WARP_THREADS) {
        uint32_t number = round + warp_lane();
        int owner = 0;
#pragma unroll
        for (int distance = WARP_THREADS / 2; distance; distance /= 2)
            owner += __shfl_sync(WHOLE_WARP, end, owner + distance - 1) <= number ? distance : 0;
        int from = (int)(__shfl_sync(WHOLE_WARP, first_id, owner) - number * SECTOR_IDS);
        int to = from + (int)__shfl_sync(WHOLE_WARP, list.length, owner);
        uint64_t entry = __shfl_sync(WHOLE_WARP, list.first, owner) - (int64_t)from;
        uint64_t brought = __shfl_sync(WHOLE_WARP, value, owner);
        struct sector sector = load_sector(own->inner.ids + entry, from, to, own_team()->inner);
        uint64_t found = visit_sector(launch, own, sought, loop, credits, sector, entry, brought);
        if (pooled)
            *pooled += (uint128_t)found * brought;
        if (!sums_apart) {
            sum |= found;
            continue;
        }
        /* The lanes [first, last] have this lane's list. */
        found = sum_through_lane(found);
        int first = (int)(larger(start, round) - round);
        int last = (int)smaller(larger(end, round) - round, (uint32_t)WARP_THREADS) - 1;
        uint64_t through = __shfl_sync(WHOLE_WARP, found, last & (WARP_THREADS - 1));
        uint64_t before = __shfl_sync(WHOLE_WARP, found, (first - 1) & (WARP_THREADS - 1));
        sum += first > last ? 0 : first ? through - before : through;
    }
    return sum;
}
