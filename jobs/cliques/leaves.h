/* What pivoting finds (Jain and Seshadhri, 2020). Each leaf of its tree has some held vertices and
 * some pivots, and stands for the cliques that have all of the first and any of the second. The
 * engines count the leaves of each kind, and the host multiplies them out. */
#pragma once

#include "query/summation.h"
#include "runtime/arithmetic.h"

#include <stdbool.h>

/* No leaf holds more vertices, so a table is exact for cliques of up to this size. It is for all
 * sizes if no leaf holds so many. */
enum { MOST_HELD = 128 };

/* Plain data, in one block. */
struct leaf_table {
    uint32_t rows, columns;
    uint128_t counts[]; /* [held][pivots] */
};

/* Vertices of one role are never joined, so with several roles there is nothing to pivot on. */
static inline bool cliques_may_pivot(struct summation_query query)
{
    return query.every_size || (query.size > 4 && query.roles.count <= 1);
}

/* The sizes that must come out right. `most` is also the most vertices that a leaf may hold. */
struct clique_sizes {
    uint32_t least, most;
};

static inline struct clique_sizes clique_sizes_of(struct summation_query query)
{
    struct clique_sizes sizes = {query.every_size ? 2 : query.size, query.size};
    sizes.most = (uint32_t)smaller((uint32_t)larger(sizes.most, 3U), (uint32_t)MOST_HELD);
    return sizes;
}

/* For roots with at most `longest` members. A node adds to the two rows after its own. */
static inline uint32_t leaves_rows(struct clique_sizes sizes, uint32_t longest)
{
    return 1 + (uint32_t)smaller(sizes.most, longest + 3);
}

static inline size_t leaves_bytes(uint32_t rows, uint32_t columns)
{
    return sizeof(struct leaf_table) + (size_t)rows * columns * sizeof(uint128_t);
}

/* `part` has the same columns, and no more rows. */
void leaves_add(struct leaf_table *total, const struct leaf_table *part);

/* Adds the cliques of one size, which is at most MAX_PATTERN_VERTICES. */
void leaves_count(const struct leaf_table *table, uint32_t size, struct count *cliques);

/* The cliques of each size are the coefficients of the sum, over the leaves, of
 * x^held (1 + x)^pivots. This is one step of Horner's rule for that: it must be taken for each
 * column from the last to 0, on `counts` that start zeroed. Those are `sizes` numbers of `words`
 * each, least significant first. */
void leaves_expand(const struct leaf_table *table, uint32_t column, uint32_t sizes, uint32_t words,
                   uint64_t *counts);

/* The most vertices that a leaf holds, has as pivots, and has in all. */
struct leaves_extent {
    uint32_t held, pivots, vertices;
};

struct leaves_extent leaves_extent_of(const struct leaf_table *table);
