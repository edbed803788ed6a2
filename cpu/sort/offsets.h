/* Lists laid end to end: list i is entries [offsets[i], offsets[i + 1]). */
#pragma once

#include "cpu/runtime/call.h"

/* Takes the lengths in offsets[0, lists) and leaves the offsets in offsets[0, lists]. */
bool offsets_from_lengths(struct call *call, uint64_t *offsets, uint32_t lists, uint32_t *longest);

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
