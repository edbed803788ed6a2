/* One block of the pool, cut into granules of 16 bytes with a bit each: set while handed out.
 *
 * There are no size classes. So a block wastes under 16 bytes, free neighbours join by themselves,
 * and any size can use what any other has freed.
 *
 * A tree of hints over the bits tells a search where not to look. Invariant: for every stretch of
 * free granules, the hints above the one freed last admit the stretch's length. Allocating cannot
 * break that, so only freeing and searching touch the hints. */
#pragma once

#include "gpu/kernel.cuh"

enum {
    GRANULE_BYTES = 16,
    WORD_GRANULES = 64,
    /* A hint of level 0 stands for a page: one cache line of bits. */
    PAGE_SHIFT = 10,
    PAGE_GRANULES = 1 << PAGE_SHIFT,
    PAGE_WORDS = PAGE_GRANULES / WORD_GRANULES,
    FANOUT_SHIFT = 6,
    ROOT_LEVEL = 3,
    MAX_ARENA_GRANULES = 1 << (PAGE_SHIFT + ROOT_LEVEL * FANOUT_SHIFT),
    /* Words that one thread has in flight at once. */
    WORDS_AT_ONCE = 4,
};

/* The granules, then their bits, then the hints level by level. Zeroed bits and hints are ready. */
struct arena {
    char *memory;
    uint32_t granules; /* Whole pages. */
};

typedef unsigned long long heap_word;

static inline __host__ __device__ int level_shift(int level)
{
    return PAGE_SHIFT + level * FANOUT_SHIFT;
}

static inline __host__ __device__ uint32_t level_hints(uint32_t granules, int level)
{
    return ((granules - 1) >> level_shift(level)) + 1;
}

/* The bits, and the hints below `level`. */
static inline __host__ __device__ uint32_t words_before(uint32_t granules, int level)
{
    uint32_t words = granules / WORD_GRANULES;
    while (level--)
        words += level_hints(granules, level);
    return words;
}

static inline __host__ __device__ heap_word *arena_bits(struct arena arena)
{
    return (heap_word *)(arena.memory + (uint64_t)arena.granules * GRANULE_BYTES);
}

static inline __device__ heap_word *arena_hint(struct arena arena, int level, uint32_t node)
{
    return arena_bits(arena) + words_before(arena.granules, level) + node;
}

/* Past the multiprocessor's own cache, which other threads' changes do not reach. */
static inline __device__ heap_word load_word(const heap_word *word)
{
    return *(const volatile heap_word *)word;
}

/* A hint's lower half is one of these, or HINT_BOUNDS plus the longest stretch that it admits. Its
 * upper half counts measurements, so that a stale one cannot be mistaken for the latest. */
enum { HINT_UNKNOWN, HINT_MEASURING, HINT_BOUNDS };
static const heap_word HINT_MEASUREMENT = 1ULL << 32;

static inline __device__ uint32_t hint_bound(heap_word hint)
{
    return (uint32_t)hint - HINT_BOUNDS; /* The other two wrap round, and so admit any length. */
}

static inline __device__ heap_word hint_in_state(heap_word hint, uint32_t state)
{
    return (hint & -HINT_MEASUREMENT) | state;
}

struct extent {
    uint32_t first, count; /* Granules; at least one. */
};

static inline __device__ uint32_t last_granule(struct extent extent)
{
    return extent.first + extent.count - 1;
}

/* The extent's bits in a word at or after its first. */
static inline __device__ heap_word bits_in_word(struct extent extent, uint32_t word)
{
    uint32_t last = last_granule(extent);
    heap_word bits = word <= last / WORD_GRANULES ? ~0ULL : 0;
    if (word == extent.first / WORD_GRANULES)
        bits &= ~0ULL << extent.first % WORD_GRANULES;
    if (word == last / WORD_GRANULES)
        bits &= ~0ULL >> (WORD_GRANULES - 1 - last % WORD_GRANULES);
    return bits;
}

/* After bits of the extent have been cleared. The thread that makes a hint unknown also updates the
 * hints above it. */
static inline __device__ void forget_hints(struct arena arena, struct extent extent)
{
    bool changed = true;
    for (int level = 0; level <= ROOT_LEVEL && changed; level++) {
        __threadfence();
        changed = false;
        heap_word *hints = arena_hint(arena, level, 0);
        for (uint32_t node = extent.first >> level_shift(level);
             node <= last_granule(extent) >> level_shift(level); node++) {
            if ((uint32_t)load_word(hints + node) != HINT_UNKNOWN) {
                atomicAnd(hints + node, -HINT_MEASUREMENT);
                changed = true;
            }
        }
    }
}

static inline __device__ void extent_release(struct arena arena, struct extent extent)
{
    heap_word *words = arena_bits(arena);
    for (uint32_t word = extent.first / WORD_GRANULES; word <= last_granule(extent) / WORD_GRANULES;
         word++) {
        heap_word bits = bits_in_word(extent, word);
        if (~bits)
            atomicAnd(words + word, ~bits);
        else
            *(volatile heap_word *)(words + word) = 0; /* No one else can change a full word. */
    }
    forget_hints(arena, extent);
}

/* Lanes of a warp that work on one extent together, each taking every size-th word. */
struct team {
    uint32_t lanes, member, size;
};

static inline __device__ struct team team_of(uint32_t lanes)
{
    return {lanes, (uint32_t)__popc(lanes & ((1U << warp_lane()) - 1)), (uint32_t)__popc(lanes)};
}

/* Reading the bits first keeps a hopeless claim from setting bits, which would spoil the hints. */
static inline __device__ bool extent_is_free(struct arena arena, struct extent extent,
                                             struct team team)
{
    const heap_word *words = arena_bits(arena);
    heap_word taken = 0;
    for (uint32_t word = extent.first / WORD_GRANULES + team.member;
         word <= last_granule(extent) / WORD_GRANULES && !taken;) {
#pragma unroll
        for (int i = 0; i < WORDS_AT_ONCE; i++, word += team.size)
            if (heap_word bits = bits_in_word(extent, word))
                taken |= load_word(words + word) & bits;
    }
    return !__ballot_sync(team.lanes, taken != 0);
}

/* Sets all of the extent's bits or, if another thread has any, none. */
static inline __device__ bool extent_claim(struct arena arena, struct extent extent,
                                           struct team team)
{
    heap_word *words = arena_bits(arena);
    uint32_t first = extent.first / WORD_GRANULES + team.member, owned_end = first;
    bool clashed = false;
    while (owned_end <= last_granule(extent) / WORD_GRANULES && !clashed) {
        heap_word before[WORDS_AT_ONCE];
#pragma unroll
        for (uint32_t i = 0, word = owned_end; i < WORDS_AT_ONCE; i++, word += team.size) {
            heap_word bits = bits_in_word(extent, word);
            before[i] = bits ? atomicOr(words + word, bits) & bits : 0;
        }
#pragma unroll
        for (heap_word taken : before)
            clashed |= taken != 0;
#pragma unroll
        for (uint32_t i = 0, word = owned_end; i < WORDS_AT_ONCE; i++, word += team.size)
            if (heap_word ours = clashed ? bits_in_word(extent, word) & ~before[i] : 0)
                atomicAnd(words + word, ~ours);
        owned_end += clashed ? 0 : WORDS_AT_ONCE * team.size;
    }
    if (!__ballot_sync(team.lanes, clashed))
        return true;

    for (uint32_t word = first; word < owned_end; word += team.size)
        if (heap_word bits = bits_in_word(extent, word))
            atomicAnd(words + word, ~bits);
    __syncwarp(team.lanes);
    if (team.member == 0)
        forget_hints(arena, extent);
    return false;
}
