#include "tests/unit/engine/pagerank_oracle.h"

#include <check.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static double *spread_out(struct distribution distribution, uint32_t vertices)
{
    double *probabilities = calloc(vertices + 1, sizeof *probabilities);
    for (uint32_t v = 0; v < vertices && distribution.count == 0; v++)
        probabilities[v] = 1.0 / vertices;
    for (uint32_t i = 0; i < distribution.count; i++)
        probabilities[distribution.vertices[i]] = distribution.probabilities[i];
    return probabilities;
}

/* Adds to `arriving` what flows along the arcs. */
static void push_scores(const struct graph *graph, const struct edge *edges, const double *weights,
                        const double *leaving, const double *scores, double *arriving)
{
    for (uint64_t i = 0; i < graph->edges; i++) {
        uint32_t u = edges[i].source, v = edges[i].target;
        double weight = weights ? weights[i] : 1;
        if (weight > 0)
            arriving[v] += scores[u] * (weight / leaving[u]);
        if (weight > 0 && !graph->directed)
            arriving[u] += scores[v] * (weight / leaving[v]);
    }
}

struct iterated pagerank_iterate(const struct graph *graph, const struct edge *edges,
                                 const struct pagerank_query *query, uint32_t iterations)
{
    uint32_t vertices = graph->vertices;
    double *leaving = calloc(vertices + 1, sizeof *leaving);
    double *arriving = calloc(vertices + 1, sizeof *arriving);
    double *personalization = spread_out(query->personalization, vertices);
    double *dangling =
        spread_out(query->dangling.count ? query->dangling : query->personalization, vertices);
    for (uint64_t i = 0; i < graph->edges; i++) {
        double weight = query->weights ? query->weights[i] : 1;
        leaving[edges[i].source] += weight;
        leaving[edges[i].target] += graph->directed ? 0 : weight;
    }

    struct iterated result = {spread_out(query->start, vertices), INFINITY, INFINITY};
    for (uint32_t iteration = 0; iteration < iterations; iteration++) {
        double lost = 0;
        for (uint32_t v = 0; v < vertices; v++)
            lost += leaving[v] > 0 ? 0 : result.scores[v];
        push_scores(graph, edges, query->weights, leaving, result.scores, arriving);
        result.earlier_residual = fmin(result.earlier_residual, result.residual);
        result.residual = 0;
        for (uint32_t v = 0; v < vertices; v++) {
            double score = query->damping * (arriving[v] + lost * dangling[v]) +
                           (1 - query->damping) * personalization[v];
            result.residual += fabs(score - result.scores[v]);
            result.scores[v] = score;
            arriving[v] = 0;
        }
    }
    free(leaving);
    free(arriving);
    free(personalization);
    free(dangling);
    return result;
}

void pagerank_check_scores(const char *name, const struct pagerank_rows *rows, double *expected,
                           double relative, double absolute)
{
    for (uint64_t i = 0; i < rows->count; i++) {
        uint32_t vertex = rows->vertices[i];
        double score = rows->scores[i];
        if (vertex >= rows->count || isnan(expected[vertex]))
            ck_abort_msg("%s: row %" PRIu64 " has vertex %u", name, i, vertex);
        if (!(fabs(score - expected[vertex]) <= relative * expected[vertex] + absolute))
            ck_abort_msg("%s: vertex %u scores %.17g, not %.17g", name, vertex, score,
                         expected[vertex]);
        expected[vertex] = NAN;
    }
}
