/* Input for the sorting suite. */
#pragma once

#include "jobs/sort/sort.h"

enum key_shape {
    KEYS_UNIFORM,
    KEYS_RANDOM_BITS,
    KEYS_EQUAL,
    KEYS_TWO_VALUES,
    KEYS_ZIPF,
    KEYS_SORTED,
    KEYS_REVERSED,
    KEYS_REVERSED_REPEATS,
    KEYS_NEARLY_SORTED,
    KEYS_NEARLY_SORTED_REPEATS,
    KEYS_DISPLACED_BLOCK,
    KEYS_NEARLY_SORTED_SPECIALS,
    KEYS_CLUSTERS,
    KEYS_SPECIALS, /* Extreme values; for floats also zeros, infinities and NaNs of both signs. */
    KEYS_ZEROS,    /* +0 and -0; for integers, the same bits. */
    KEY_SHAPES,
};

const char *key_shape_name(enum key_shape shape);

/* Fills job->keys. "Sorted" is in the job's direction. */
void keys_fill(const struct sort_job *job, enum key_shape shape, uint64_t seed);

static inline uint64_t key_bits_at(const void *keys, enum number_type type, uint32_t index)
{
    return number_bytes(type) == sizeof(uint64_t) ? ((const uint64_t *)keys)[index]
                                                  : ((const uint32_t *)keys)[index];
}
