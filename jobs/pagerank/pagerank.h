/* What a PageRank job asks and gets, on either engine. One iteration is
 *
 *     x'(v) = damping * (sum over arcs u->v of x(u) * p(u, v) + lost * dangling(v))
 *             + (1 - damping) * personalization(v)
 *
 * where p(u, v) is the arc's share of the weight that leaves u, and `lost` is the sum of x over the
 * vertices that no weight leaves. An undirected edge is two arcs. Sums are kept in double, in an
 * order that is the same for the same graph and query, so the scores are too. */
#pragma once

#include "graph/distribution.h"
#include "graph/id_places.h"
#include "runtime/peers.h"

#include <stdbool.h>

struct pagerank_query {
    double damping;          /* In [0, 1). */
    double tolerance;        /* It stops once an iteration's L1 change is below this. */
    uint32_t max_iterations; /* At least 1. */
    bool double_precision;   /* Of the scores between iterations. */
    /* The graph's, in the order of the engine's graph_edges(); or NULL to weigh all alike. */
    const double *weights;

    struct distribution personalization; /* By default uniform. */
    struct distribution dangling;        /* By default the personalization. */
    struct distribution start;           /* By default uniform. */

    struct id_places places;    /* For the rows. */
    struct partition partition; /* Of the vertices, whose new scores this engine works out. */
};

/* A job under way. Engines embed it as the first member of their own struct. On a graph without
 * vertices it has converged as soon as it is prepared. */
struct pagerank_run {
    bool finished, converged;
    uint32_t iterations;
    double residual;      /* The last iteration's L1 change. */
    uint64_t fingerprint; /* If shared. Runs can exchange scores only if they agree on it. */
    bool is_out_of_core; /* It is a run of struct out_of_core_ops. For graph/out_of_core/ to set and
                            read. */
};

/* Rows [first, first + count) of the table, which must lie within it. The table has the highest
 * score first; ties go by the vertex's place. */
struct pagerank_rows {
    uint64_t first, count;
    uint32_t *vertices;
    double *scores;
};
