/* Small functions of whole numbers, for host and device code. */
#pragma once

#include "runtime/portable.h"

#include <stdint.h>

#ifdef __cplusplus
/* A kernel must not pay for 64 bits where it has 32, so these keep the type. */
extern "C++" {
template <class T> PORTABLE_FUNCTION T smaller(T a, T b)
{
    return a < b ? a : b;
}

template <class T> PORTABLE_FUNCTION T larger(T a, T b)
{
    return a > b ? a : b;
}
}
#else
static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}
#endif

/* The difference, or 0 where that would be negative. */
static inline uint64_t minus(uint64_t total, uint64_t taken)
{
    return total > taken ? total - taken : 0;
}

PORTABLE_FUNCTION uint64_t divide_up(uint64_t total, uint64_t part)
{
    return (total + part - 1) / part;
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return divide_up(value, multiple) * multiple;
}

/* The bits that it takes to write `value`: 0 for 0. */
static inline uint32_t bit_width(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}
