/* Tells in constant memory whether every edge was listed from both of its ends: the balances of
 * its arcs then add up to 0, and otherwise only by a chance of about 1 in 2^64. */
#pragma once

#include "runtime/mix.h"

/* The opposite for the reverse arc with the same `value`, and so 0 for a loop. */
static inline uint64_t arc_balance(uint64_t from, uint64_t to, uint64_t value)
{
    uint64_t edge = from < to ? from << 32 | to : to << 32 | from;
    return mix_bits(edge + mix_bits(value)) * (uint64_t)((from < to) - (to < from));
}
