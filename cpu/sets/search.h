/* Intersects a short list with a long one by binary search. Each returns how many ids it
 * found or kept. */
#pragma once

#include "cpu/sets/span.h"

/* Whether this beats testing each id of `list` against a bitmap of the keys. */
static inline bool search_beats_probing(struct span keys, struct span list)
{
    enum { PROBES_PER_SEARCH = 64 }; /* About what one binary search costs. */
    return list.length / PROBES_PER_SEARCH > keys.length;
}

uint32_t search_count(struct span keys, struct span list);

/* Fills each array in rising order, and needs room for one more than the result. */
uint32_t search_locate(struct span keys, struct span list, uint32_t *in_keys, uint32_t *in_list);

/* Copies the keys that are in `list`, or with `in_list` false those that are not. `kept` has room
 * for them all. */
uint32_t search_keep(struct span keys, struct span list, bool in_list, uint32_t *kept);
