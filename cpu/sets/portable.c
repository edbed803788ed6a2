/* Whether two ids match cannot be predicted, so these loops add the outcome of a test where they
 * might branch on it, and write a match before they know whether it is one. */
#include "cpu/sets/levels.h"

enum { PORTABLE_SEARCH_RATIO = 4 };

static inline uint32_t merge(struct span a, struct span b, const struct matches *matches)
{
    uint32_t found = 0;
    for (uint32_t i = 0, j = 0; i < a.length && j < b.length;) {
        uint32_t x = a.ids[i], y = b.ids[j];
        if (matches) {
            matches->in_a[found] = i;
            matches->in_b[found] = j;
        }
        found += x == y;
        i += x <= y;
        j += y <= x;
    }
    return found;
}

static uint32_t merge_count(struct span a, struct span b)
{
    return merge(a, b, NULL);
}

static uint32_t merge_locate(struct span a, struct span b, struct matches matches)
{
    return merge(a, b, &matches);
}

static uint32_t merge_keep(struct span a, struct span b, bool in_b, uint32_t *kept)
{
    uint32_t count = 0, i = 0;
    for (uint32_t j = 0; i < a.length && j < b.length;) {
        uint32_t x = a.ids[i], y = b.ids[j];
        kept[count] = x;
        count += in_b ? x == y : x < y;
        i += x <= y;
        j += y <= x;
    }
    while (!in_b && i < a.length)
        kept[count++] = a.ids[i++];
    return count;
}

static uint32_t probe_count(struct bitset a, struct span b)
{
    uint32_t found = 0;
    for (uint32_t j = 0; j < b.length; j++)
        found += bitset_has(a.words, b.ids[j]);
    return found;
}

static uint32_t probe_locate(struct bitset a, struct span b, struct matches matches)
{
    uint32_t found = 0;
    for (uint32_t j = 0; j < b.length; j++) {
        matches.in_b[found] = j;
        found += bitset_has(a.words, b.ids[j]);
    }
    for (uint32_t k = 0; k < found; k++)
        matches.in_a[k] = bitset_index(a, b.ids[matches.in_b[k]]);
    return found;
}

/* Spelled out because the built-in is a library call on a processor without the instruction,
 * whereas compilers vectorise this. */
static inline uint32_t ones_in(uint32_t word)
{
    uint32_t pairs = word - (word >> 1 & 0x55555555);
    uint32_t nibbles = (pairs & 0x33333333) + (pairs >> 2 & 0x33333333);
    uint32_t bytes = (nibbles + (nibbles >> 4)) & 0x0f0f0f0f;
    uint32_t halves = bytes + (bytes >> 8);
    return (halves + (halves >> 16)) & 0x3f;
}

static uint32_t and_count(const uint32_t *a, const uint32_t *b, uint32_t blocks)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < blocks * BLOCK_WORDS; i++)
        found += ones_in(a[i] & b[i]);
    return found;
}

static uint32_t and_locate(struct bitset a, const uint32_t *b, uint32_t blocks, uint32_t *in_a)
{
    uint32_t found = 0;
    for (uint32_t word = 0; word < blocks * BLOCK_WORDS; word++)
        found = bitset_locate(a, word, b[word], in_a, found);
    return found;
}

const struct set_kernels portable_set_kernels = {
    .name = "portable C",
    .search_ratio = PORTABLE_SEARCH_RATIO,
    .merge_count = merge_count,
    .merge_locate = merge_locate,
    .merge_keep = merge_keep,
    .probe_count = probe_count,
    .probe_locate = probe_locate,
    .and_count = and_count,
    .and_locate = and_locate,
    .and_store = matrix_and_store,
    .edges_within = matrix_edges_within,
    .degrees_within = matrix_degrees_within,
};
