/* A hash of all that decides how a job is partitioned. MPI ranks compare theirs to be sure that
 * they number the work alike. It catches accidents, not attacks. For host and device code. */
#pragma once

#include "runtime/mix.h"

/* The order of additions matters. */
PORTABLE_FUNCTION uint64_t fingerprint_add(uint64_t fingerprint, uint64_t value)
{
    return mix_bits((fingerprint + 1) * UINT64_C(0x9e3779b97f4a7c15) + value);
}

/* `kind` names the engine and the job, as "gpu triangles", and so keeps their fingerprints apart.
 */
static inline uint64_t fingerprint_start(const char *kind)
{
    uint64_t fingerprint = 0;
    while (*kind)
        fingerprint = fingerprint_add(fingerprint, (unsigned char)*kind++);
    return fingerprint;
}
