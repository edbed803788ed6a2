/* The graph renumbered in some order, each edge pointing from its later end to its earlier one.
 *
 * Lists are sorted. So a triangle w < v < u is found exactly once, at the edge u->v, as a vertex w
 * that is both in v's list and in the part of u's list before v. */
#pragma once

#include "gpu/graph/graph.cuh"
#include "gpu/memory/index.cuh"

extern "C" {
#include "jobs/triangles/triangles.h"
}

struct dag {
    const uint64_t *offsets;   /* [vertices + 1] */
    const uint32_t *sources;   /* [edges] */
    const uint32_t *targets;   /* [edges] */
    const uint32_t *vertex_at; /* [vertices]: the graph's own numbers; NULL if they are the same. */
    uint64_t edges;
    uint32_t vertices;
    uint32_t heavy; /* No vertex from this one on has a high degree. */

    /* The mean length of the shorter of an edge's two lists, and the longest list of all. */
    uint32_t mean_shorter, longest;
    /* Of the light vertices' edges, those whose target shares no word of a bitmap with the last. */
    uint32_t word_percent;
};

static inline __device__ struct span successors(const struct dag &dag, uint32_t vertex)
{
    uint64_t start = dag.offsets[vertex];
    return {dag.targets + start, (uint32_t)(dag.offsets[vertex + 1] - start)};
}

/* The part of the source's list that comes before the edge: all of it that can match. */
static inline __device__ struct span before_edge(const struct dag &dag, uint64_t edge)
{
    uint64_t start = dag.offsets[dag.sources[edge]];
    return {dag.targets + start, (uint32_t)(edge - start)};
}

/* The two lists whose common vertices are an edge's triangles. */
struct list_pair {
    struct span shorter, longer;
};

static inline __device__ struct list_pair lists_of_edge(const struct dag &dag, uint64_t edge)
{
    struct span from = before_edge(dag, edge), to = successors(dag, dag.targets[edge]);
    return from.length <= to.length ? list_pair{from, to} : list_pair{to, from};
}

static inline __device__ uint32_t graph_vertex(const struct dag &dag, uint32_t vertex)
{
    return dag.vertex_at ? dag.vertex_at[vertex] : vertex;
}

/* Its parameter is ORIENT_ID or ORIENT_DEGREE. */
inline const struct index_type dag_index = {.name = "dag", .is_inherited = true};

struct index_cost dag_cost(const struct graph *graph);

/* Adds the dag's arrays to `kept`. */
struct dag dag_build(struct gpu_stream *stream, const struct graph *graph,
                     enum triangle_orientation orientation, struct arrays *kept);
