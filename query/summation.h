/* Sums over a graph from which the counts of small patterns follow by arithmetic, after ESCAPE
 * (Pinar, Seshadhri and Vishal, 2017). Direction is ignored. Host and device code share the terms.
 *
 * d is a vertex's degree, t the triangles at a vertex or an edge, and q the 4-cycles through an
 * edge. A vertex's `onward` is the sum of d - 1 over its neighbours. */
#pragma once

#include "query/count.h"
#include "query/roles.h"

enum summation_sum {
    /* Over edges: see summation_edge_term(). */
    SUM_PATHS,
    SUM_FORKS,
    SUM_EDGE_TRIANGLES,
    SUM_PAW_SIDES,
    SUM_DIAMONDS,
    SUM_BULLS,
    SUM_DARTS,
    /* Over vertices: see summation_vertex_term(). */
    SUM_WEDGES,
    SUM_CLAWS,
    SUM_ONWARD_SQUARES,
    SUM_REPEATED_STEPS,
    SUM_CRICKETS,
    SUM_BOWTIES,
    SUM_LONG_TAILS,
    /* Each of these takes a kernel of its own. */
    SUM_STARS,        /* Over vertices, d choose `size`, which may be 0. */
    SUM_BOOKS,        /* Over edges, t choose `size`. */
    SUM_CLIQUES,      /* The cliques of `size` vertices, at least 4, or 3 with roles. */
    SUM_SQUARES,      /* The 4-cycles. */
    SUM_SQUARE_ROOFS, /* Over edges, q * t. */
    SUM_SQUARE_TAILS, /* Over edges, q * (d + d' - 4). */
    SUM_PENTAGONS,    /* The 5-cycles. */
    FORMULA_SUMS,

    FIRST_VERTEX_SUM = SUM_WEDGES,
    FIRST_KERNEL_SUM = SUM_STARS,
};

/* Sets of sums, as masks. */
enum {
    EDGE_SUMS = (1 << FIRST_VERTEX_SUM) - 1,
    VERTEX_SUMS = (1 << FIRST_KERNEL_SUM) - 1 - EDGE_SUMS,
    TERM_SUMS = (1 << SUM_CLIQUES) - 1, /* Those, stars and books. */
    CYCLE_SUMS = (1 << FORMULA_SUMS) - (1 << SUM_SQUARES),
    NEEDS_VERTEX_TRIANGLES = 1 << SUM_CRICKETS | 1 << SUM_BOWTIES | 1 << SUM_LONG_TAILS,
    NEEDS_EDGE_TRIANGLES = 1 << SUM_EDGE_TRIANGLES | 1 << SUM_PAW_SIDES | 1 << SUM_DIAMONDS |
                           1 << SUM_BULLS | 1 << SUM_DARTS | NEEDS_VERTEX_TRIANGLES |
                           1 << SUM_BOOKS | 1 << SUM_SQUARE_ROOFS,
    NEEDS_ONWARD = 1 << SUM_ONWARD_SQUARES | 1 << SUM_LONG_TAILS,
};

struct summation_query {
    uint32_t sums; /* A mask. */
    uint32_t size;
    bool every_size; /* SUM_CLIQUES, alone, gives a table of the cliques of up to `size`. */
    struct clique_roles roles; /* For SUM_CLIQUES alone. */
};

static inline bool asks_for(struct summation_query query, enum summation_sum sum)
{
    return query.sums >> sum & 1;
}

/* A triangle with roles. */
static inline bool is_triad(const struct summation_query *query)
{
    return query->roles.count && query->size == 3;
}

/* Whether they need the triangles at each edge. The total alone is far quicker to count. */
static inline bool needs_each_edge(uint32_t sums)
{
    return sums & NEEDS_EDGE_TRIANGLES & ~(1U << SUM_EDGE_TRIANGLES);
}

/* With fewer than 2^31 vertices and 2^40 edges, no sum of these terms passes 2^128. A factor that
 * would be negative is always multiplied by 0. */

PORTABLE_FUNCTION uint64_t summation_pairs(uint64_t items)
{
    return items * (items - 1) / 2;
}

/* `d` and `e` are the degrees of the ends. */
PORTABLE_FUNCTION uint128_t summation_edge_term(int sum, uint64_t d, uint64_t e, uint64_t t)
{
    switch (sum) {
    case SUM_PATHS:
        return (d - 1) * (e - 1);
    case SUM_FORKS:
        return (uint128_t)summation_pairs(d - 1) * (e - 1) +
               (uint128_t)summation_pairs(e - 1) * (d - 1);
    case SUM_EDGE_TRIANGLES:
        return t;
    case SUM_PAW_SIDES:
        return t * (d + e - 4);
    case SUM_DIAMONDS:
        return summation_pairs(t);
    case SUM_BULLS:
        return (uint128_t)(t * (d - 2)) * (e - 2);
    default: /* SUM_DARTS */
        return (uint128_t)summation_pairs(t) * (d + e - 6);
    }
}

PORTABLE_FUNCTION uint128_t summation_vertex_term(int sum, uint64_t d, uint64_t t, uint64_t onward)
{
    switch (sum) {
    case SUM_WEDGES:
        return summation_pairs(d);
    case SUM_CLAWS:
        return (uint128_t)summation_pairs(d) * (d - 2) / 3;
    case SUM_ONWARD_SQUARES:
        return (uint128_t)onward * onward;
    case SUM_REPEATED_STEPS:
        return (uint128_t)(d * (d - 1)) * (d - 1);
    case SUM_CRICKETS:
        return (uint128_t)t * summation_pairs(d - 2);
    case SUM_BOWTIES:
        return (uint128_t)t * (t - 1) / 2;
    default: /* SUM_LONG_TAILS */
        return (uint128_t)t * onward;
    }
}
