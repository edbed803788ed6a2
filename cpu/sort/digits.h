/* How the radix sorts cut up a key. */
#pragma once

#include "cpu/runtime/arithmetic.h"

/* A wider digit would write to more places at once than the caches hold; a narrower one would cost
 * more in passes than it saves in counters. */
enum { WIDEST_DIGIT = 11, NARROWEST_DIGIT = 6 };

/* There should be about as many counters as items. */
static inline uint32_t widest_digit_for(uint64_t items)
{
    return smaller(larger(bit_width(items), NARROWEST_DIGIT), WIDEST_DIGIT);
}

/* The narrowest digit that needs no more passes than the widest would. */
static inline uint32_t digit_bits_for(uint64_t items, uint32_t key_bits)
{
    return key_bits ? divide_up(key_bits, divide_up(key_bits, widest_digit_for(items))) : 0;
}
