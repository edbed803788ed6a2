/* Intersects a short list with a long one by binary search. Both count the common ids. */
#pragma once

#include "cpu/sets/span.h"

uint32_t search_count(struct span keys, struct span list);

/* Fills each array in rising order, and needs room for one more than the result. */
uint32_t search_locate(struct span keys, struct span list, uint32_t *in_keys, uint32_t *in_list);
