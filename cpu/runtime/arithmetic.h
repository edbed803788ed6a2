#pragma once

#include <stdbool.h>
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

/* For a bound that threads share. clang-tidy does not see that the built-in writes to it.
 * NOLINTBEGIN(readability-non-const-parameter) */
static inline void atomic_lower(uint64_t *bound, uint64_t value)
{
    uint64_t seen = __atomic_load_n(bound, __ATOMIC_RELAXED);
    while (value < seen && !__atomic_compare_exchange_n(bound, &seen, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED))
        continue;
}

static inline void atomic_raise(uint64_t *bound, uint64_t value)
{
    uint64_t seen = __atomic_load_n(bound, __ATOMIC_RELAXED);
    while (value > seen && !__atomic_compare_exchange_n(bound, &seen, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED))
        continue;
}
/* NOLINTEND(readability-non-const-parameter) */
