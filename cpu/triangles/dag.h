/* A graph with its vertices renumbered and every edge pointing to the lower number.
 *
 * A triangle w < v < u is then found exactly once: at the edge u->v, as an id that is both in v's
 * list and in the part of u's list before v. By degree, the numbers go from the highest degree to
 * the lowest, so that hubs have short lists and small numbers. By id, the numbers are unchanged. */
#pragma once

#include "cpu/graph/graph.h"
#include "cpu/runtime/index.h"
#include "jobs/triangles/triangles.h"

struct dag {
    struct cpu_index index;
    struct csr csr;
    uint32_t *graph_vertices; /* The graph's number for each of ours; NULL if they are the same. */
    uint32_t *degrees;        /* By the graph's numbers, with direction ignored. */
};

/* The orientation is never ORIENT_AUTO. The first two never block, and a dag that the graph has
 * already costs nothing. */
const struct dag *dag_peek(const struct cpu_graph *graph, enum triangle_orientation orientation);
struct index_cost dag_cost(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                           enum triangle_orientation orientation);
const struct dag *dag_get(struct call *call, struct cpu_graph *graph,
                          enum triangle_orientation orientation);

/* The sizes of the dag, or bounds on them if it has not been built. Use none of the arrays. */
struct csr dag_bounds(const struct cpu_graph *graph, enum triangle_orientation orientation);

static inline uint32_t dag_graph_vertex(const struct dag *dag, uint32_t vertex)
{
    return dag->graph_vertices ? dag->graph_vertices[vertex] : vertex;
}

static inline uint32_t dag_degree(const struct dag *dag, uint32_t vertex)
{
    return dag->degrees[dag_graph_vertex(dag, vertex)];
}
