/* Finding a hole for one thread. It goes down the hints by a random way, so that threads spread
 * out, and lowers the hint of any part that turns out to have no room, so that no one looks there
 * again. */
#pragma once

#include "gpu/heap/arena.cuh"

struct hole_search {
    uint32_t granules;
    uint32_t random;
    int effort; /* Words that it may still read. */
};

static inline __device__ uint32_t random_below(struct hole_search *search, uint32_t bound)
{
    search->random = (search->random ^ search->random >> 15) * 0x2c1b3c6dU + 0x9e3779b9U;
    return __umulhi(search->random, bound);
}

/* A measurement counts only if nothing under the hint is freed between these two calls. Threads
 * that measure at the same time share a mark. False if another has just ruled the request out:
 * marking the hint again would draw in more threads, which would do the same. */
static inline __device__ bool measure_begin(heap_word *hint, uint32_t granules, heap_word *mark)
{
    heap_word seen = load_word(hint);
    while ((uint32_t)seen != HINT_MEASURING) {
        if (hint_bound(seen) < granules)
            return false;
        heap_word ours = hint_in_state(seen + HINT_MEASUREMENT, HINT_MEASURING);
        heap_word found = atomicCAS(hint, seen, ours);
        seen = found == seen ? ours : found;
    }
    __threadfence();
    *mark = seen;
    return true;
}

static inline __device__ void measure_end(heap_word *hint, heap_word mark, uint32_t longest)
{
    if (load_word(hint) == mark)
        atomicCAS(hint, mark, hint_in_state(mark, HINT_BOUNDS + longest));
}

/* A child whose hint admits the request, or NOT_FOUND. */
static inline __device__ uint32_t choose_child(struct arena arena, int level, uint32_t node,
                                               struct hole_search *search)
{
    uint32_t first = node << FANOUT_SHIFT;
    uint32_t count = smaller(level_hints(arena.granules, level - 1) - first, 1U << FANOUT_SHIFT);
    const heap_word *children = arena_hint(arena, level - 1, first);
    for (uint32_t i = 0, child = random_below(search, count); i < count; i++) {
        search->effort--;
        if (hint_bound(load_word(children + child)) >= search->granules)
            return first + child;
        child = child + 1 < count ? child + 1 : 0;
    }
    heap_word *hint = arena_hint(arena, level, node), mark;
    if (!measure_begin(hint, search->granules, &mark))
        return NOT_FOUND;
    uint32_t longest = 0;
    for (uint32_t i = 0; i < count; i++)
        longest = larger(longest, hint_bound(load_word(children + i)));
    if (longest < search->granules)
        measure_end(hint, mark, longest);
    return NOT_FOUND;
}

/* Where the free granules just before `position` begin, but no earlier than `limit`. */
static inline __device__ uint32_t free_since(struct arena arena, uint32_t position, uint32_t limit,
                                             struct hole_search *search)
{
    while (position > limit) {
        uint32_t word = (position - 1) / WORD_GRANULES, start = word * WORD_GRANULES;
        heap_word taken =
            load_word(arena_bits(arena) + word) & bits_in_word({start, position - start}, word);
        search->effort--;
        if (taken)
            return larger(start + WORD_GRANULES - __clzll((long long)taken), limit);
        position = start;
    }
    return limit;
}

/* The first hole that is long enough and starts in [start, end). Failing that, NOT_FOUND, and
 * `longest` has the longest of them. */
static inline __device__ uint32_t first_hole(struct arena arena, uint32_t start, uint32_t end,
                                             struct hole_search *search, uint32_t *longest)
{
    const heap_word *words = arena_bits(arena);
    uint32_t word_count = arena.granules / WORD_GRANULES;
    heap_word before_start = ~(~0ULL << start % WORD_GRANULES);
    for (uint32_t word = start / WORD_GRANULES; start < end;) {
        heap_word group[WORDS_AT_ONCE];
#pragma unroll
        for (uint32_t i = 0; i < WORDS_AT_ONCE; i++)
            group[i] = word + i < word_count ? load_word(words + word + i) : ~0ULL;
        group[0] &= ~before_start;
        before_start = 0;
        search->effort -= WORDS_AT_ONCE;
#pragma unroll
        for (heap_word taken : group) {
            for (uint32_t base = word++ * WORD_GRANULES; taken && start < end;) {
                uint32_t length = base + __ffsll((long long)taken) - 1 - start;
                if (length >= search->granules)
                    return start;
                *longest = larger(*longest, length);
                heap_word carried = taken + (taken & -taken); /* To the next free bit. */
                start = base + (carried ? __ffsll((long long)carried) - 1 : WORD_GRANULES);
                taken &= carried;
            }
        }
        if (start < end && word * WORD_GRANULES - start >= search->granules)
            return start;
    }
    return NOT_FOUND;
}

/* A hole that overlaps the page, or NOT_FOUND. */
static inline __device__ uint32_t hole_in_page(struct arena arena, uint32_t page,
                                               struct hole_search *search)
{
    /* A random start keeps threads apart. In open space they keep to multiples of their size, so
     * that blocks of one size leave no gaps. */
    uint32_t first = page * PAGE_GRANULES, end = first + PAGE_GRANULES, longest = 0;
    uint32_t start = first + random_below(search, PAGE_GRANULES);
    start = free_since(arena, start, start - start % search->granules, search);
    uint32_t hole = first_hole(arena, start, end, search, &longest);
    if (hole != NOT_FOUND)
        return hole;

    heap_word *hint = arena_hint(arena, 0, page), mark;
    if (!measure_begin(hint, search->granules, &mark))
        return NOT_FOUND;
    start = free_since(arena, first, first - smaller(first, search->granules - 1), search);
    longest = 0;
    if ((hole = first_hole(arena, start, end, search, &longest)) == NOT_FOUND)
        measure_end(hint, mark, longest);
    return hole;
}

/* Claims an extent, and returns its first granule or NOT_FOUND. */
static inline __device__ uint32_t arena_search(struct arena arena, struct hole_search *search)
{
    const heap_word *root = arena_hint(arena, ROOT_LEVEL, 0);
    while (search->effort > 0 && search->granules <= arena.granules &&
           hint_bound(load_word(root)) >= search->granules) {
        uint32_t node = 0;
        for (int level = ROOT_LEVEL; level > 0 && node != NOT_FOUND; level--)
            node = choose_child(arena, level, node, search);
        uint32_t hole = node == NOT_FOUND ? NOT_FOUND : hole_in_page(arena, node, search);
        if (hole != NOT_FOUND &&
            extent_claim(arena, {hole, search->granules}, team_of(1U << warp_lane())))
            return hole;
    }
    return NOT_FOUND;
}
