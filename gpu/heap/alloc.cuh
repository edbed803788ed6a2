/* Allocating and freeing inside kernels: from any thread, in divergent code, and without ever
 * waiting for another.
 *
 * The lanes that call together add up their requests, and take the next extent of the heap from a
 * rover that goes round it. In open space that is one atomic for the warp and one for each KiB.
 * Where the rover meets live blocks, each lane searches for a hole of its own. */
#pragma once

#include "gpu/heap/search.cuh"

enum {
    MAX_ARENAS = 32,
    /* Enough to get past an arena's end or a lone block. */
    ROVER_TRIES = 3,
    /* A search gives up after reading so many words, beyond a few times its block's own. That is
     * some fifty pages that each looked promising. */
    SEARCH_EFFORT = 2048,
    SEARCH_EFFORT_PER_WORD = 4,
};

/* What kernels are given; take it as a __grid_constant__ parameter. */
struct heap_view {
    struct arena arenas[MAX_ARENAS];
    uint32_t arena_count;
    uint64_t granules; /* Of all the arenas. */
    uint64_t *rover;
};

static inline __host__ __device__ uint64_t granules_for(uint64_t bytes)
{
    return divide_up(bytes, GRANULE_BYTES);
}

/* What a block takes of the heap. */
static inline __host__ __device__ uint64_t heap_block_bytes(uint64_t bytes)
{
    return granules_for(bytes) * GRANULE_BYTES;
}

/* Every lane of the team gets the same answer. */
static inline __device__ char *take_at_rover(const struct heap_view &heap, uint64_t granules,
                                             struct team team)
{
    uint64_t position = team.member == 0 ? atomic_add(heap.rover, granules) : 0;
    position = __shfl_sync(team.lanes, position, __ffs((int)team.lanes) - 1) % heap.granules;
    const struct arena *arena = heap.arenas;
    for (; position >= arena->granules; arena++)
        position -= arena->granules;
    struct extent extent = {(uint32_t)position, (uint32_t)granules};
    bool taken = position + granules <= arena->granules && extent_is_free(*arena, extent, team) &&
                 extent_claim(*arena, extent, team);
    return taken ? arena->memory + position * GRANULE_BYTES : NULL;
}

static inline __noinline__ __device__ char *take_from_hole(const struct heap_view &heap,
                                                           uint32_t granules)
{
    uint32_t seed = (uint32_t)thread_index() * 0x9e3779b1U + (uint32_t)clock();
    struct hole_search search = {
        granules, seed, SEARCH_EFFORT + SEARCH_EFFORT_PER_WORD * (int)(granules / WORD_GRANULES)};
    for (uint32_t i = 0, index = random_below(&search, heap.arena_count); i < heap.arena_count;
         i++) {
        struct arena arena = heap.arenas[(index + i) % heap.arena_count];
        uint32_t first = arena_search(arena, &search);
        if (first != NOT_FOUND)
            return arena.memory + (uint64_t)first * GRANULE_BYTES;
    }
    return NULL;
}

/* Aligned to 16 bytes. NULL for 0 bytes, or if no room was found; the host can then grow the heap.
 * All of `lanes` must make the call. Those that ask for nothing still help the rest. */
static inline __device__ void *heap_alloc(const struct heap_view &heap, uint64_t bytes,
                                          uint32_t lanes = __activemask())
{
    bool possible = bytes <= smaller<uint64_t>(heap.granules, MAX_ARENA_GRANULES) * GRANULE_BYTES;
    uint32_t granules = possible ? (uint32_t)granules_for(bytes) : 0;
    struct team team = team_of(lanes);
    uint64_t before = 0, total = 0;
    for (uint32_t rest = __ballot_sync(lanes, granules != 0); rest; rest &= rest - 1) {
        uint32_t lane = (uint32_t)__ffs((int)rest) - 1;
        before = lane == warp_lane() ? total : before;
        total += __shfl_sync(lanes, granules, (int)lane);
    }
    for (int tries = ROVER_TRIES; tries && total && total <= heap.granules; tries--)
        if (char *shared = take_at_rover(heap, total, team))
            return granules ? shared + before * GRANULE_BYTES : NULL;
    return granules ? take_from_hole(heap, granules) : NULL;
}

/* `bytes` is what was asked for. Any thread may free any block. Accepts NULL. */
static inline __device__ void heap_free(const struct heap_view &heap, const void *block,
                                        uint64_t bytes)
{
    if (!block)
        return;
    auto granule_in = [&](const struct arena *arena) {
        return ((uint64_t)block - (uint64_t)arena->memory) / GRANULE_BYTES;
    };
    const struct arena *arena = heap.arenas;
    while (granule_in(arena) >= arena->granules)
        arena++;
    device_scribble((uint64_t)block, bytes);
    __threadfence(); /* Our writes must land before those of the block's next owner. */
    extent_release(*arena, {(uint32_t)granule_in(arena), (uint32_t)granules_for(bytes)});
}
