/* Sums up what a unit or a piece of a shared job means, so that ranks can tell whether they agree.
 * It catches accidents, not attacks. Host and device code share this. */
#pragma once

#include "runtime/portable.h"

#include <stdint.h>

/* The order of additions matters. Start from any number that stands for the kind of job. */
PORTABLE_FUNCTION uint64_t fingerprint_add(uint64_t fingerprint, uint64_t value)
{
    uint64_t bits = (fingerprint + 1) * UINT64_C(0x9e3779b97f4a7c15) + value;
    bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return bits ^ bits >> 32;
}
