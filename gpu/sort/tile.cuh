/* Sorts up to a tile of records in shared memory, by the whole block.
 *
 * A tile's keys usually spread evenly over their range, so their top bits sort them into bins of
 * about one, and a record's position follows from a look at its bin. Where they crowd, a merge sort
 * takes over. */
#pragma once

#include "gpu/sort/records.cuh"

template <bool TAGGED> struct alignas(16) tile_memory {
    uint32_t bins[TILE_RECORDS + 4]; /* The last four are for the end of the last bin. */
    uint64_t keys[TILE_RECORDS];
    uint32_t ties[TAGGED ? TILE_RECORDS : 1];

    __device__ struct record get(uint32_t i) const
    {
        return {keys[i], TAGGED ? ties[i] : i};
    }

    __device__ void put(uint32_t i, struct record record)
    {
        keys[i] = record.key;
        if (TAGGED)
            ties[i] = record.tie;
    }
};

/* Each round merges pairs of runs. A thread finds where its stretch of the result begins in both,
 * and merges from there into registers. */
template <bool TAGGED>
static __noinline__ __device__ void merge_sort(tile_memory<TAGGED> *tile, uint32_t count)
{
    const uint32_t first = threadIdx.x * RECORDS_PER_THREAD;
    const struct record last = {UINT64_MAX, UINT32_MAX};
    struct record mine[RECORDS_PER_THREAD];
#pragma unroll
    for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++)
        mine[i] = first + i < count ? tile->get(first + i) : last;
#pragma unroll
    for (uint32_t round = 0; round < RECORDS_PER_THREAD; round++) {
#pragma unroll
        for (uint32_t i = round % 2; i + 1 < RECORDS_PER_THREAD; i += 2) {
            struct record a = mine[i], b = mine[i + 1];
            bool swaps = TAGGED ? precedes(b, a) : b.key < a.key;
            mine[i] = swaps ? b : a;
            mine[i + 1] = swaps ? a : b;
        }
    }
    for (uint32_t run = RECORDS_PER_THREAD;; run *= 2) {
        __syncthreads();
#pragma unroll
        for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++)
            if (first + i < count)
                tile->put(first + i, mine[i]);
        __syncthreads();
        if (run >= count)
            return;
        if (first >= count)
            continue;
        uint32_t start = first & ~(2 * run - 1), middle = smaller(start + run, count);
        uint32_t end = smaller(start + 2 * run, count), before = first - start;
        uint32_t low = before > end - middle ? before - (end - middle) : 0;
        for (uint32_t high = smaller(before, middle - start); low < high;) {
            uint32_t taken = (low + high) / 2;
            if (precedes(tile->get(start + taken), tile->get(middle + before - 1 - taken)))
                low = taken + 1;
            else
                high = taken;
        }
        uint32_t left = start + low, right = middle + before - low;
        struct record a = left < middle ? tile->get(left) : last;
        struct record b = right < end ? tile->get(right) : last;
#pragma unroll
        for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++) {
            bool from_left = precedes(a, b);
            mine[i] = from_left ? a : b;
            uint32_t next = from_left ? ++left : ++right;
            struct record loaded = next < (from_left ? middle : end) ? tile->get(next) : last;
            a = from_left ? loaded : a;
            b = from_left ? b : loaded;
        }
    }
}

struct key_range {
    uint64_t low, high;
};

/* Has a barrier. */
static inline __device__ struct key_range block_key_range(struct key_range mine)
{
    __shared__ struct key_range of_warps[SORT_THREADS / WARP_THREADS];
    mine = {~warp_max(~mine.low), warp_max(mine.high)};
    if (warp_lane() == 0)
        of_warps[threadIdx.x / WARP_THREADS] = mine;
    __syncthreads();
    mine = of_warps[warp_lane() % (SORT_THREADS / WARP_THREADS)];
    return {~warp_max(~mine.low), warp_max(mine.high)};
}

/* Turns the counts into starts, and returns the sum of their squares. Ends with a barrier. */
static inline __device__ uint32_t start_bins(uint32_t *bins)
{
    __shared__ uint32_t crowding;
    uint4 *mine = (uint4 *)bins + 2 * threadIdx.x, a = mine[0], b = mine[1];
    uint32_t counts[] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}, sum = 0, squares = 0;
#pragma unroll
    for (uint32_t &count : counts) {
        squares += count * count;
        sum += count;
        count = sum - count;
    }
    if (threadIdx.x == 0)
        crowding = 0;
    uint32_t base = block_sum_before(sum);
    mine[0] = make_uint4(base + counts[0], base + counts[1], base + counts[2], base + counts[3]);
    mine[1] = make_uint4(base + counts[4], base + counts[5], base + counts[6], base + counts[7]);
    if (threadIdx.x == SORT_THREADS - 1)
        bins[TILE_RECORDS] = base + sum;
    squares = __reduce_add_sync(WHOLE_WARP, squares);
    if (warp_lane() == 0)
        atomicAdd(&crowding, squares);
    __syncthreads();
    return crowding;
}

/* load(i) gives each of `count` records, and store(position, record) gets them back; every load is
 * done before any store. Once in a kernel, with a tile_memory as its dynamic shared memory. */
template <bool TAGGED, class Load, class Store>
static __forceinline__ __device__ void sort_tile(uint32_t count, Load load, Store store)
{
    /* Looking through a bin of more records than this, on average, is slower than merging. */
    const uint32_t most_neighbours = 48, bin_bits = 12;
    static_assert(1 << bin_bits == TILE_RECORDS);
    tile_memory<TAGGED> *tile = dynamic_shared<tile_memory<TAGGED>>();

    struct record mine[RECORDS_PER_THREAD];
    struct key_range keys = {UINT64_MAX, 0};
#pragma unroll
    for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++)
        if (tile_place(i) < count)
            mine[i] = load(tile_place(i));
#pragma unroll
    for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++) {
        tile->bins[tile_place(i)] = 0;
        if (tile_place(i) < count)
            keys = {smaller(keys.low, mine[i].key), larger(keys.high, mine[i].key)};
    }
    keys = block_key_range(keys);

    /* Where all the keys are equal, only the tags are left to sort by. */
    bool by_tie = TAGGED && keys.low == keys.high;
    if (by_tie) {
        keys = {UINT64_MAX, 0};
#pragma unroll
        for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++)
            if (tile_place(i) < count)
                keys = {smaller<uint64_t>(keys.low, mine[i].tie),
                        larger<uint64_t>(keys.high, mine[i].tie)};
        __syncthreads();
        keys = block_key_range(keys);
    }
    int shift = larger(64 - __clzll((long long)(keys.high - keys.low)) - (int)bin_bits, 0);
    auto bin_of = [&](struct record record) {
        return (uint32_t)(((by_tie ? record.tie : record.key) - keys.low) >> shift);
    };
    uint32_t places[RECORDS_PER_THREAD];
#pragma unroll
    for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++)
        if (tile_place(i) < count)
            places[i] = atomicAdd(&tile->bins[bin_of(mine[i])], 1U);
    __syncthreads();
    bool is_crowded = start_bins(tile->bins) > most_neighbours * count;
#pragma unroll
    for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++)
        if (tile_place(i) < count)
            tile->put(tile->bins[bin_of(mine[i])] + places[i], mine[i]);
    __syncthreads();

    bool is_sorted = !TAGGED && shift == 0;
    if (is_crowded && !is_sorted)
        merge_sort(tile, count);
    for (uint32_t i = threadIdx.x; i < count; i += SORT_THREADS) {
        struct record record = tile->get(i);
        uint32_t position = i;
        if (!is_crowded && !is_sorted) {
            uint32_t bin = bin_of(record), end = tile->bins[bin + 1];
            for (uint32_t j = position = tile->bins[bin]; j < end; j++)
                position += precedes(tile->get(j), record);
        }
        store(position, record);
    }
}
