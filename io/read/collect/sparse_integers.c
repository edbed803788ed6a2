#include "io/read/collect/sparse_integers.h"

#include "runtime/counted.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, TOKEN_BITS = 32 };

struct occurrence {
    uint32_t token;
    uint32_t serial; /* Counts the small integers in the order of the blocks. */
};

static uint32_t list_occurrences(const struct edge_list *edges, struct occurrence *out)
{
    uint32_t count = 0;
    for (size_t b = 0; b < edges->block_count; b++) {
        struct edge_block block = edges->blocks[b];
        for (const struct edge *edge = block.edges; edge < block.edges + block.count; edge++) {
            out[count] = (struct occurrence){edge->source, count};
            count += !(edge->source & TOKEN_SERIAL);
            out[count] = (struct occurrence){edge->target, count};
            count += !(edge->target & TOKEN_SERIAL);
        }
    }
    return count;
}

static void sort_by_digit(const struct occurrence *from, struct occurrence *to, uint32_t count,
                          unsigned shift)
{
    uint32_t next[DIGITS] = {0};
    for (uint32_t i = 0; i < count; i++)
        next[(from[i].token >> shift) % DIGITS]++;
    for (uint32_t digit = 0, start = 0; digit < DIGITS; digit++) {
        uint32_t size = next[digit];
        next[digit] = start;
        start += size;
    }
    for (uint32_t i = 0; i < count; i++)
        to[next[(from[i].token >> shift) % DIGITS]++] = from[i];
}

static void replace_occurrences(const struct edge_list *edges, const struct occurrence *numbered)
{
    for (size_t b = 0; b < edges->block_count; b++) {
        struct edge_block block = edges->blocks[b];
        for (struct edge *edge = block.edges; edge < block.edges + block.count; edge++) {
            if (!(edge->source & TOKEN_SERIAL))
                edge->source = numbered++->token;
            if (!(edge->target & TOKEN_SERIAL))
                edge->target = numbered++->token;
        }
    }
}

uint32_t *number_by_sorting(struct collection *collection, uint32_t *count, struct error *err)
{
    size_t ends = 2 * collection->edges.count;
    struct occurrence *both = counted_alloc(collection->budget, 2 * ends * sizeof *both, err);
    uint32_t *integers =
        both ? counted_alloc(collection->budget, ends * sizeof *integers, err) : NULL;
    if (!integers) {
        counted_free(both);
        return NULL;
    }
    struct occurrence *sorted = both, *spare = both + ends;
    uint32_t listed = list_occurrences(&collection->edges, sorted), distinct = 0;
    for (unsigned shift = 0; shift < TOKEN_BITS && collection->integer_bits >> shift;
         shift += DIGIT_BITS) {
        struct occurrence *unsorted = sorted;
        sort_by_digit(unsorted, spare, listed, shift);
        sorted = spare;
        spare = unsorted;
    }
    for (uint32_t i = 0; i < listed; i++) {
        distinct += i == 0 || sorted[i].token != sorted[i - 1].token;
        integers[distinct - 1] = sorted[i].token;
        spare[sorted[i].serial].token = distinct - 1;
    }
    replace_occurrences(&collection->edges, spare);
    counted_free(both);
    *count = distinct;
    return integers;
}
