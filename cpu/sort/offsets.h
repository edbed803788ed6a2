/* Lists laid end to end: list i is entries [offsets[i], offsets[i + 1]). */
#pragma once

#include "cpu/runtime/call.h"

/* Takes the lengths in offsets[0, lists) and leaves the offsets in offsets[0, lists]. */
bool offsets_from_lengths(struct call *call, uint64_t *offsets, uint32_t lists, uint32_t *longest);

/* Replaces each of values[0, count] by the sum of those before it, modulo 2^64. */
static inline bool exclusive_sums(struct call *call, uint64_t *values, uint32_t count)
{
    uint32_t unused;
    return offsets_from_lengths(call, values, count, &unused);
}

/* The list that holds `entry`, which must be below offsets[lists]. */
static inline uint64_t list_holding(const uint64_t *offsets, uint64_t lists, uint64_t entry)
{
    uint64_t list = 0;
    while (lists > 1) {
        uint64_t half = lists / 2;
        list += offsets[list + half] <= entry ? half : 0;
        lists -= half;
    }
    return list;
}

/* Likewise for a pass over rising entries, in which it is `from` or mostly one soon after. */
static inline uint64_t list_holding_from(const uint64_t *offsets, uint64_t lists, uint64_t from,
                                         uint64_t entry)
{
    enum { NEARBY_LISTS = 16 };
    from += offsets[from + 1] <= entry; /* The usual step, without a branch to guess. */
    for (uint64_t list = from; list < from + NEARBY_LISTS; list++)
        if (entry < offsets[list + 1])
            return list;
    return from + list_holding(offsets + from, lists - from, entry);
}
