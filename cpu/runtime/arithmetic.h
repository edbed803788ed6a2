/* For numbers that several threads write. */
#pragma once

#include "runtime/arithmetic.h"

#include <stdbool.h>

enum { CACHE_LINE = 64 };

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
