/* The iteration of jobs/pagerank/pagerank.h, plainly and in double precision. */
#pragma once

#include "graph/model.h"
#include "tests/unit/jobs.h"

struct iterated {
    double *scores;          /* By vertex; the caller frees them. */
    double residual;         /* Of the last iteration. */
    double earlier_residual; /* The least of any before it, or infinity. */
};

/* `edges` are as graph_edges() gives them. Ignores the query's tolerance and limit. */
struct iterated pagerank_iterate(const struct graph *graph, const struct edge *edges,
                                 const struct pagerank_query *query, uint32_t iterations);

/* For rows of every vertex. Strikes each out of `expected`, so that none can come twice. */
void pagerank_check_scores(const char *name, const struct pagerank_rows *rows, double *expected,
                           double relative, double absolute);
