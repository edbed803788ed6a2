/* Sets of a pattern's vertices, or of a search's levels, as the bits of a word. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t mask_of(int member)
{
    return UINT64_C(1) << (member & 63);
}

/* The members 0 to count - 1. */
static inline uint64_t mask_below(int count)
{
    return count >= 64 ? UINT64_MAX : mask_of(count) - 1;
}

static inline bool mask_has(uint64_t mask, int member)
{
    return mask & mask_of(member);
}

static inline bool mask_within(uint64_t part, uint64_t whole)
{
    return !(part & ~whole);
}

static inline bool mask_has_several(uint64_t mask)
{
    return mask & (mask - 1);
}

static inline int mask_size(uint64_t mask)
{
    return __builtin_popcountll(mask);
}

/* The mask must not be empty. */
static inline int mask_first(uint64_t mask)
{
    return __builtin_ctzll(mask);
}

/* Removes the first member and returns it. */
static inline int mask_take(uint64_t *mask)
{
    int member = mask_first(*mask);
    *mask &= *mask - 1;
    return member;
}
