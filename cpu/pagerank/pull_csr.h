/* The arcs into each vertex, laid out for PageRank.
 *
 * A vertex's score is read once for each arc that leaves it, so vertices are numbered by falling
 * out-degree, which packs the scores most read into few cache lines. Degrees count only to the
 * power of two, so that whatever locality the graph's own order has survives (Faldu, Diamond and
 * Grot, 2019). Within small windows they then go by the length of their lists, so that the
 * processor guesses where each list ends and keeps reading ahead.
 *
 * The graph's own order is that of the id places, and so is the order of every sum: the scores do
 * not show how the graph came by its numbers. */
#pragma once

#include "cpu/graph/graph.h"
#include "cpu/runtime/index.h"
#include "graph/id_places.h"

/* Vertices and arcs in a unit of work. It is no tuning, because the order of sums depends on it. */
enum { PULL_UNIT_STEPS = 8192 };

struct pull_csr {
    struct cpu_index index;
    /* In the new numbers, but each list is in the order of the places and so need not rise. */
    struct csr sources;
    uint32_t *graph_vertices, *out_degrees; /* By number. */
    uint32_t *numbers;                      /* By the graph's vertex. */
    uint32_t units;
    uint32_t *unit_starts; /* [units + 1] A unit has the lists that start among its steps. */
};

static inline uint32_t pull_units_for(const struct adjacency *lists)
{
    return divide_up(lists->arcs + lists->vertices, PULL_UNIT_STEPS);
}

struct index_cost pull_csr_cost(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                                struct id_places places);
const struct pull_csr *pull_csr_get(struct call *call, struct cpu_graph *graph,
                                    struct id_places places);
