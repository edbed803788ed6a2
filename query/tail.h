/* The ways to finish a partial match, from the sizes of the sets of its tail and its groups
 * (query/plan.h). Host and device code share this. */
#pragma once

#include "query/count.h"
#include "query/plan.h"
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

/* A group's sizes are those of all intersections of its sets, by the mask of the sets. */
enum { GROUP_SIZES = 1 << MAX_GROUP_SETS };

/* Adds to each intersection of the sets in `always` with one or more of `others`. */
PORTABLE_FUNCTION void group_sizes_add(uint32_t *sizes, uint32_t always, uint32_t others,
                                       int amount)
{
    for (uint32_t some = others; some; some = (some - 1) & others)
        sizes[always | some] += (uint32_t)amount;
}

/* The ways to choose a different item from each of two, three or four sets, by inclusion and
 * exclusion over the choices that equal the first. Sizes are below 2^31, so the results fit. */

PORTABLE_FUNCTION uint64_t distinct_pairs(const uint32_t *sizes, uint32_t a, uint32_t b)
{
    return (uint64_t)sizes[a] * sizes[b] - sizes[a | b];
}

PORTABLE_FUNCTION uint128_t distinct_triples(const uint32_t *sizes, uint32_t a, uint32_t b,
                                             uint32_t c)
{
    return (uint128_t)sizes[a] * distinct_pairs(sizes, b, c) - distinct_pairs(sizes, a | b, c) -
           distinct_pairs(sizes, b, a | c);
}

PORTABLE_FUNCTION uint128_t distinct_quadruples(const uint32_t *sizes, uint32_t a, uint32_t b,
                                                uint32_t c, uint32_t d)
{
    return sizes[a] * distinct_triples(sizes, b, c, d) - distinct_triples(sizes, a | b, c, d) -
           distinct_triples(sizes, b, a | c, d) - distinct_triples(sizes, b, c, a | d);
}

PORTABLE_FUNCTION uint128_t group_ways(const struct match_group *group, const uint32_t *sizes)
{
    const uint32_t chosen[2] = {group->chosen[0], group->chosen[1]};
    if (group->sets == 1)
        return group->only_checks ? sizes[1] >= chosen[0] : capped_choices(sizes[1], chosen[0]);
    if (group->sets == 2)
        return tail_ways(chosen, sizes[1], sizes[2], sizes[3]);
    if (group->sets == 4)
        return distinct_quadruples(sizes, 1, 2, 4, 8);
    for (int twice = 0; twice < 3; twice++)
        if (group->chosen[twice] == 2)
            return distinct_quadruples(sizes, 1, 2, 4, 1U << twice) / 2;
    return distinct_triples(sizes, 1, 2, 4);
}
