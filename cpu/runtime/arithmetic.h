#pragma once

#include <stdint.h>

enum { CACHE_LINE = 64 };

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t divide_up(uint64_t total, uint64_t part)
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
