#include "runtime/wide_sum.h"

enum { DIGIT_BITS = 16 }; /* The other half of an item holds the carries of 65,536 ranks. */

bool wide_sum(struct peers *peers, uint64_t *counts, uint64_t length, uint32_t *digits,
              struct error *err)
{
    for (uint64_t i = 0; i < length; i++)
        for (int place = 0; place < WIDE_SUM_DIGITS; place++)
            digits[i * WIDE_SUM_DIGITS + place] =
                counts[i] >> place * DIGIT_BITS & ((1 << DIGIT_BITS) - 1);
    if (!peers->add_up(peers, digits, length * WIDE_SUM_DIGITS, err))
        return false;
    for (uint64_t i = 0; i < length; i++) {
        counts[i] = 0;
        for (int place = 0; place < WIDE_SUM_DIGITS; place++)
            counts[i] += (uint64_t)digits[i * WIDE_SUM_DIGITS + place] << place * DIGIT_BITS;
    }
    return true;
}
