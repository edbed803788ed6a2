#include "jobs/cliques/leaves.h"

#include "query/pattern.h"

void leaves_add(struct leaf_table *total, const struct leaf_table *part)
{
    for (size_t i = 0; i < (size_t)part->rows * part->columns; i++)
        total->counts[i] += part->counts[i];
}

static void add_words(uint64_t *sum, uint32_t words, const uint64_t *term, uint32_t term_words)
{
    uint128_t carry = 0;
    for (uint32_t i = 0; i < term_words || (carry && i < words); i++, carry >>= 64) {
        carry += (uint128_t)sum[i] + (i < term_words ? term[i] : 0);
        sum[i] = (uint64_t)carry;
    }
}

void leaves_expand(const struct leaf_table *table, uint32_t column, uint32_t sizes, uint32_t words,
                   uint64_t *counts)
{
    for (size_t size = sizes - 1; size > 0; size--) {
        uint64_t *count = counts + size * words;
        add_words(count, words, count - words, words);
        if (size < table->rows) {
            uint128_t leaves = table->counts[size * table->columns + column];
            add_words(count, words, (uint64_t[]){(uint64_t)leaves, (uint64_t)(leaves >> 64)}, 2);
        }
    }
}

struct leaves_extent leaves_extent_of(const struct leaf_table *table)
{
    struct leaves_extent extent = {0};
    const uint128_t *leaves = table->counts;
    for (uint32_t held = 0; held < table->rows; held++)
        for (uint32_t pivots = 0; pivots < table->columns; pivots++, leaves++)
            if (*leaves)
                extent = (struct leaves_extent){held, larger(extent.pivots, pivots),
                                                larger(extent.vertices, held + pivots)};
    return extent;
}

void leaves_count(const struct leaf_table *table, uint32_t size, struct count *cliques)
{
    uint64_t counts[(MAX_PATTERN_VERTICES + 1) * COUNT_WORDS] = {0};
    for (uint32_t column = leaves_extent_of(table).pivots + 1; column-- > 0;)
        leaves_expand(table, column, size + 1, COUNT_WORDS, counts);
    add_words(cliques->words, COUNT_WORDS, counts + (size_t)size * COUNT_WORDS, COUNT_WORDS);
}
