/* A set of vertices as one bit for each vertex of the graph. */
#pragma once

#include "cpu/sets/span.h"

/* Bits are stored in whole blocks: a cache line, and the widest vector. */
enum { WORD_BITS = 32, BLOCK_WORDS = 16, BLOCK_BITS = WORD_BITS * BLOCK_WORDS };

struct bitset {
    uint32_t *words;
    /* For each word with a bit set, the members in earlier words. NULL if no index is needed. */
    uint32_t *members_before;
};

/* The blocks that hold the bits of vertices 0 to `id`. */
static inline uint32_t blocks_through(uint32_t id)
{
    return id / BLOCK_BITS + 1;
}

static inline uint32_t bitset_has(const uint32_t *words, uint32_t id)
{
    return words[id / WORD_BITS] >> id % WORD_BITS & 1;
}

/* A member's index in the list that the set was filled from. */
static inline uint32_t bitset_index(struct bitset set, uint32_t id)
{
    uint32_t lower_bits = set.words[id / WORD_BITS] & ((1U << id % WORD_BITS) - 1);
    return set.members_before[id / WORD_BITS] + __builtin_popcount(lower_bits);
}

/* Appends the indices of the members among these bits of one word, and returns the new count. */
static inline uint32_t bitset_locate(struct bitset set, uint32_t word, uint32_t bits,
                                     uint32_t *indices, uint32_t count)
{
    for (bits &= set.words[word]; bits; bits &= bits - 1)
        indices[count++] = bitset_index(set, word * WORD_BITS + __builtin_ctz(bits));
    return count;
}

/* The set must be empty. */
static inline void bitset_fill(struct bitset set, struct span members)
{
    for (uint32_t i = members.length; i-- > 0;) {
        uint32_t id = members.ids[i];
        set.words[id / WORD_BITS] |= 1U << id % WORD_BITS;
        if (set.members_before)
            set.members_before[id / WORD_BITS] = i;
    }
}

/* Costs as much as filling did, however many vertices the graph has. */
static inline void bitset_empty(struct bitset set, struct span members)
{
    for (uint32_t i = 0; i < members.length; i++)
        set.words[members.ids[i] / WORD_BITS] = 0;
}
