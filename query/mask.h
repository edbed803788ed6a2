/* Sets of a pattern's vertices, or of a search's levels, as the bits of a word. */
#pragma once

#include "runtime/portable.h"

#include <stdbool.h>
#include <stdint.h>

PORTABLE_FUNCTION uint64_t mask_of(int member)
{
    return UINT64_C(1) << (member & 63);
}

/* The members 0 to count - 1. */
PORTABLE_FUNCTION uint64_t mask_below(int count)
{
    return count >= 64 ? UINT64_MAX : mask_of(count) - 1;
}

PORTABLE_FUNCTION bool mask_has(uint64_t mask, int member)
{
    return mask & mask_of(member);
}

PORTABLE_FUNCTION bool mask_within(uint64_t part, uint64_t whole)
{
    return !(part & ~whole);
}

PORTABLE_FUNCTION bool mask_has_several(uint64_t mask)
{
    return mask & (mask - 1);
}

PORTABLE_FUNCTION int mask_size(uint64_t mask)
{
#ifdef __CUDA_ARCH__
    return __popcll(mask);
#else
    return __builtin_popcountll(mask);
#endif
}

/* The mask must not be empty. */
PORTABLE_FUNCTION int mask_first(uint64_t mask)
{
#ifdef __CUDA_ARCH__
    return __ffsll((long long)mask) - 1;
#else
    return __builtin_ctzll(mask);
#endif
}

/* Removes the first member and returns it. */
PORTABLE_FUNCTION int mask_take(uint64_t *mask)
{
    int member = mask_first(*mask);
    *mask &= *mask - 1;
    return member;
}
