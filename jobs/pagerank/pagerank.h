/* What a PageRank job asks and gets, on either engine. One iteration is
 *
 *     x'(v) = damping * (sum over arcs u->v of x(u) * p(u, v) + lost * dangling(v))
 *             + (1 - damping) * personalization(v)
 *
 * where p(u, v) is the arc's fraction of the weight that leaves u, and `lost` is the sum of x over
 * the vertices that no weight leaves. An undirected edge is two arcs. Sums are kept in double, in
 * an order that is the same for the same graph and query, so the scores are too. */
#pragma once

#include "graph/distribution.h"
#include "graph/id_places.h"
#include "graph/model.h"

struct property;

struct pagerank_query {
    double damping;          /* In [0, 1). */
    double tolerance;        /* It stops once an iteration's L1 change is below this. */
    uint32_t max_iterations; /* At least 1. */
    bool double_precision;   /* Of the scores between iterations. */
    /* The graph's weights: as an array in the order of graph_edges(), or as their column, of which
     * an engine may need only a few. With neither, all edges weigh alike. */
    const double *weights;
    struct property *weight_column;
    struct budget *host_memory; /* For reading the column. */

    /* With a count of 0 the default applies. */
    struct distribution personalization; /* By default uniform. */
    struct distribution dangling;        /* By default the personalization. */
    struct distribution start;           /* By default uniform. */

    struct id_places places;    /* For the rows. */
    struct partition partition; /* Of the vertices, whose new scores this engine works out. */
};

/* A job under way. Engines embed it as the first member of their own struct. Its table has the
 * highest score first; ties go by the vertex's place. */
struct pagerank_run {
    struct run base;
    double tolerance;
    uint32_t max_iterations;
    bool is_distributed;

    bool converged;
    uint32_t iterations;
    double residual; /* The last iteration's L1 change. */
};

/* The columns of the table, as in method.c. */
enum { SCORED_VERTEX_COLUMN, SCORE_COLUMN };

static inline size_t score_bytes(bool double_precision)
{
    return double_precision ? sizeof(double) : sizeof(float);
}

static inline uint32_t given_distributions(const struct pagerank_query *query)
{
    return !!query->personalization.count + !!query->dangling.count + !!query->start.count;
}

static inline bool is_weighted(const struct pagerank_query *query)
{
    return query->weights || query->weight_column;
}

/* Of a weighted query, as an array, which may have to be made. NULL on failure. */
const double *pagerank_weights(const struct pagerank_query *query, struct control *control,
                               struct error *err);

/* On a graph without vertices it has converged already. */
struct pagerank_run pagerank_begin(const struct graph *graph, const struct pagerank_query *query);

/* For an engine that has ended one or more iterations. Decides whether they were the last. */
void pagerank_record(struct pagerank_run *run, uint32_t iterations, double residual);

/* One step. `advance` does a part of an iteration, or several, and is false on failure. It is
 * called again until `last_start_ms` have passed, or if distributed until one iteration ends. */
void pagerank_slice(struct pagerank_run *run, double last_start_ms,
                    bool (*advance)(void *context, struct pagerank_run *run), void *context);
