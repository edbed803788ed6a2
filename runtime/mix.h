/* SplitMix64's finaliser. Generated graphs depend on it, so it must never change. For host and
 * device code. */
#pragma once

#include "runtime/portable.h"

#include <stdint.h>

PORTABLE_FUNCTION uint64_t mix_bits(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}
