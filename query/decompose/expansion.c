#include "query/decompose/expansion.h"

#include "query/mask.h"

enum { MOST_ABSENT_EDGES = 15, MOST_MERGINGS = 1 << 15, MAX_TERMS = 1 << 13 };

/* In nanoseconds. */
static const double CANONICAL_EFFORT_PER_VERTEX = 150, MERGE_EFFORT = 60;

void signed_terms_add(struct nodes *nodes, struct interned *terms, const struct term *term,
                      uint64_t kept, int64_t coefficient)
{
    if (!nodes_spend(nodes, CANONICAL_EFFORT_PER_VERTEX * mask_size(kept)))
        return;
    struct term part = term_part(term, kept), canonical = term_canonical(&part);
    uint32_t number = interned_add(terms, &canonical);
    if (number < MAX_TERMS)
        ((struct signed_term *)interned_at(terms, number))->coefficient += coefficient;
    else
        nodes->has_given_up = true;
}

struct merging {
    struct nodes *nodes;
    struct interned *terms;
    int sizes[TERM_VERTICES]; /* Of the block that each kept vertex stands for. */
};

/* A block of b vertices brings the factor (-1)^(b - 1) (b - 1)!. */
static void merge_from(struct merging *merging, const struct term *term, int vertex, uint64_t kept,
                       int64_t coefficient)
{
    if (vertex == term->vertices) {
        signed_terms_add(merging->nodes, merging->terms, term, kept, coefficient);
        return;
    }
    merging->sizes[vertex] = 1;
    merge_from(merging, term, vertex + 1, kept | mask_of(vertex), coefficient);
    for (uint64_t rest = kept & ~term->joined[vertex];
         rest && nodes_spend(merging->nodes, MERGE_EFFORT);) {
        int block = mask_take(&rest);
        struct term merged = *term;
        if (!term_merge(merging->nodes, &merged, block, vertex))
            continue;
        merge_from(merging, &merged, vertex + 1, kept, -coefficient * merging->sizes[block]++);
        merging->sizes[block]--;
    }
}

/* Whether the vertices from `vertex` on can join these blocks, or begin new ones, in no more ways
 * than are `*left`. It passes over directions, and takes a small part of the time that merging
 * would. */
static bool has_few_mergings(const struct term *term, int vertex, uint64_t *blocks, int count,
                             int *left)
{
    if (vertex == term->vertices)
        return --*left >= 0;
    uint64_t barred = term->joined[vertex];
    for (int other = 0; other < vertex && term->labels[vertex] != NO_LABEL; other++)
        if (term->labels[other] != NO_LABEL && term->labels[other] != term->labels[vertex])
            barred |= mask_of(other);
    bool is_few = true;
    blocks[count] = 0;
    for (int block = 0; block <= count && is_few; block++) {
        if (blocks[block] & barred)
            continue;
        blocks[block] ^= mask_of(vertex);
        is_few = has_few_mergings(term, vertex + 1, blocks, count + (block == count), left);
        blocks[block] ^= mask_of(vertex);
        blocks[count] = 0;
    }
    return is_few;
}

static uint8_t directions_of(const struct pattern *pattern, int from, int to)
{
    bool out = mask_has(pattern->arcs[from], to), in = mask_has(pattern->arcs[to], from);
    if (out == in)
        return out ? BOTH_WAYS : ANY_WAY;
    return (out ? ONLY_OUT : ONLY_IN) | (pattern->induced ? 0 : BOTH_WAYS);
}

void expand_pattern(struct nodes *nodes, const struct pattern *pattern, int root,
                    struct interned *terms)
{
    struct term plain = {.vertices = pattern->vertices};
    int absent[TERM_VERTICES * TERM_VERTICES / 2][2], absent_count = 0;
    for (int a = 0; a < pattern->vertices; a++) {
        plain.labels[a] = pattern->labels[a];
        plain.weights[a] = node_of_pins(nodes, pattern->pins[a], pattern->lists[a]);
        plain.roles[a] = a == root ? FIRST : 0;
        for (int b = 0; b < a; b++) {
            uint8_t directions =
                directions_in_graph(nodes->statistics, directions_of(pattern, a, b));
            if (!directions)
                return;
            if (mask_has(pattern->joined[a], b)) {
                term_join(&plain, a, b, directions);
            } else if (pattern->induced) {
                absent[absent_count][0] = a;
                absent[absent_count++][1] = b;
            }
        }
    }
    uint64_t blocks[TERM_VERTICES];
    nodes->has_given_up |= absent_count > MOST_ABSENT_EDGES ||
                           !has_few_mergings(&plain, 0, blocks, 0, &(int){MOST_MERGINGS});

    struct interned denser = NO_SIGNED_TERMS;
    for (uint64_t added = 0; !nodes->has_given_up && added >> absent_count == 0; added++) {
        struct term term = plain;
        for (uint64_t rest = added; rest;) {
            const int *ends = absent[mask_take(&rest)];
            term_join(&term, ends[0], ends[1], ANY_WAY);
        }
        signed_terms_add(nodes, &denser, &term, mask_below(term.vertices),
                         mask_size(added) % 2 ? -1 : 1);
    }
    for (uint32_t i = 0; i < denser.count && !nodes->has_given_up; i++) {
        const struct signed_term *term = interned_at(&denser, i);
        merge_from(&(struct merging){nodes, terms}, &term->term, 0, 0, term->coefficient);
    }
    interned_free(&denser);
}
