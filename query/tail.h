/* The ways to finish a partial match, from the sizes of its tail's sets (query/plan.h). Host
 * and device code share this. */
#pragma once

#include "query/count.h"
#include "runtime/portable.h"

/* Stands for any number from 2^127 on. It absorbs sums, and products other than by 0, and an
 * engine that ends with it fails with ERR_TOO_LARGE. */
#define TOO_MANY ((uint128_t)1 << 127)

PORTABLE_FUNCTION uint128_t capped_sum(uint128_t a, uint128_t b)
{
    return (a | b | (a + b)) & TOO_MANY ? TOO_MANY : a + b;
}

PORTABLE_FUNCTION uint128_t capped_product(uint128_t a, uint128_t b)
{
    if (!((a | b) >> 63) || !a || !b)
        return a * b;
    return a > (TOO_MANY - 1) / b ? TOO_MANY : a * b;
}

PORTABLE_FUNCTION uint128_t capped_choices(uint32_t items, uint32_t chosen)
{
    if (chosen > items)
        return 0;
    if (chosen > items - chosen)
        chosen = items - chosen;
    if (chosen <= 2)
        return chosen == 0 ? 1 : chosen == 1 ? items : (uint64_t)items * (items - 1) / 2;
    uint128_t ways = 1; /* Only grows, so it passes the cap only if the answer does. */
    for (uint32_t i = 1; i <= chosen && ways != TOO_MANY; i++) {
        uint64_t factor = items - i + 1;
        ways = ways >> 32 ? capped_sum(capped_product(ways / i, factor), ways % i * factor / i)
                          : (uint64_t)ways * factor / i;
    }
    return ways;
}

/* The ways to choose disjoint subsets of the first and the second set, which share `both` items. */
PORTABLE_FUNCTION uint128_t tail_ways(const uint32_t chosen[2], uint32_t first, uint32_t second,
                                      uint32_t both)
{
    if (chosen[0] == 1 && chosen[1] == 1)
        return (uint64_t)first * second - both;
    uint128_t ways = 0;
    for (uint32_t shared = 0; shared <= chosen[0] && shared <= both; shared++) {
        uint128_t of_first = capped_product(capped_choices(both, shared),
                                            capped_choices(first - both, chosen[0] - shared));
        ways =
            capped_sum(ways, capped_product(of_first, capped_choices(second - shared, chosen[1])));
    }
    return ways;
}
