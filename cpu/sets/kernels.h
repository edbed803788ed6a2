/* Intersections of vertex sets, once for each level of vector instructions.
 *
 * Unless noted, they return the number of common ids. None reads outside its arguments. A `locate`
 * also fills `matches` in rising order; it needs room for the smaller set plus MATCHES_SLACK. */
#pragma once

#include "cpu/sets/bitset.h"
#include "cpu/sets/matrix.h"
#include "cpu/tuning.h"

enum { MATCHES_SLACK = 16 };

struct set_kernels {
    const char *name;
    /* Binary search beats this merge once one list is this many times as long as the other. */
    uint32_t search_ratio;

    /* Two pointers, one moving along each list. */
    uint32_t (*merge_count)(struct span a, struct span b);
    uint32_t (*merge_locate)(struct span a, struct span b, struct matches matches);
    /* Copies the ids of `a` that are in `b`, or with `in_b` false those that are not, and returns
     * how many. `kept` overlaps neither, and has room for `a` plus MATCHES_SLACK. */
    uint32_t (*merge_keep)(struct span a, struct span b, bool in_b, uint32_t *kept);

    /* Tests the bit of each id in `b`. */
    uint32_t (*probe_count)(struct bitset a, struct span b);
    uint32_t (*probe_locate)(struct bitset a, struct span b, struct matches matches);

    /* Both sets are bits, aligned to a block. The second gives only the indices in `a`. */
    uint32_t (*and_count)(const uint32_t *a, const uint32_t *b, uint32_t blocks);
    uint32_t (*and_locate)(struct bitset a, const uint32_t *b, uint32_t blocks, uint32_t *in_a);

    /* See cpu/sets/matrix.h. */
    uint32_t (*and_store)(const uint64_t *a, const uint64_t *b, uint32_t words, uint64_t *both);
    uint64_t (*edges_within)(struct bit_matrix matrix, const uint64_t *members, uint32_t words);
    uint32_t (*degrees_within)(struct bit_matrix matrix, const uint64_t *members, uint32_t words,
                               uint32_t *degrees);
};
