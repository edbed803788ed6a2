/* What kernels read to count cliques by roles (query/roles.h). */
#pragma once

#include "gpu/match/indexes.cuh"

struct role_graph {
    struct clique_roles roles;
    struct dag dag;
    const uint8_t *masks; /* [vertices]: the roles that each can take. */
    const uint8_t *arcs;  /* Of the dag's edges; NULL if the roles ask for none. */
    /* With those, two bits for each pair: the arcs as if the row's vertex were the later. */
    struct hub_rows hubs;
};

/* Beyond the indexes of the match. */
struct index_cost role_graph_cost(const struct tuning *tuning, const struct graph *graph,
                                  const struct match_query *query);
/* Adds what is no index to `arrays`. */
struct role_graph role_graph_get(struct gpu_stream *stream, struct arrays *arrays,
                                 struct graph *graph, const struct match_query *query,
                                 const struct match_indexes &indexes);

static inline __device__ uint32_t arcs_of_edge(const struct role_graph &graph, uint64_t edge)
{
    return graph.arcs ? graph.arcs[edge] : (uint32_t)BOTH_ARCS;
}

static inline __device__ uint32_t arcs_reversed(uint32_t arcs)
{
    return (arcs >> 1 | arcs << 1) & BOTH_ARCS;
}

/* 0 if there is no edge. */
static inline __device__ uint32_t arcs_between(const struct role_graph &graph, uint32_t later,
                                               uint32_t earlier)
{
    if (graph.arcs && later < graph.hubs.count)
        return graph.hubs.words[(uint64_t)later * graph.hubs.row_words + earlier / 16] >>
                   earlier % 16 * 2 &
               BOTH_ARCS;
    uint32_t place = span_find(successors(graph.dag, later), earlier);
    return place == NOT_FOUND ? 0 : arcs_of_edge(graph, graph.dag.offsets[later] + place);
}
