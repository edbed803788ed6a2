/* Partial matches as a trie, after cuTS (Xiang et al., SC 2021). A node of level i holds the vertex
 * at that level and the number of its parent in level i - 1, so a match costs one word however
 * deep it is. Each level holds one chunk of its nodes at a time, in order of parent and then of
 * vertex: siblings are a sorted list. */
#pragma once

#include "gpu/graph/places.cuh"
#include "gpu/match/indexes.cuh"

extern "C" {
#include "query/mask.h"
}

/* Either the indexes in degree order, or a version's own adjacency and labels with all the rest
 * left zero. The search is right in any numbering; degree order only makes it faster. */
struct search_graph {
    struct adjacency adjacency; /* Without direction. */
    struct ordered_labels labels;
    struct hub_rows hubs;
    const uint32_t *number_of, *vertex_at;

    /* A directed graph has one or the other. */
    const uint8_t *directions;
    struct adjacency arcs;

    /* These are only for one search. */
    const uint32_t *listed; /* As in the query, but in this numbering. */
    const uint64_t *roles;  /* Of each vertex, under a second plan. */
    struct csr role_lists;
};

/* Those beside a list of the adjacency, or NULL. */
static inline __device__ const uint8_t *directions_of(const struct search_graph &graph,
                                                      struct span list)
{
    return graph.directions ? graph.directions + (list.ids - graph.adjacency.base.neighbours)
                            : NULL;
}

/* The partial matches with `depth` vertices: the nodes of level depth - 1, or the one empty match.
 */
struct frontier {
    const uint64_t *nodes; /* [depth][capacity] */
    uint32_t capacity;
    uint32_t count;
    int depth;
};

static inline __device__ uint64_t node_of(uint32_t parent, uint32_t vertex)
{
    return (uint64_t)parent << 32 | vertex;
}

static inline __device__ uint32_t node_parent(uint64_t node)
{
    return (uint32_t)(node >> 32);
}

static inline __device__ const uint64_t *level_nodes(const struct frontier &frontier, int level)
{
    return frontier.nodes + (uint64_t)level * frontier.capacity;
}

/* Sets path[level] to the match's vertex at each level. */
static inline __device__ void path_read(const struct frontier &frontier, uint32_t index,
                                        uint32_t *path)
{
    for (int level = frontier.depth; level-- > 0;) {
        uint64_t node = level_nodes(frontier, level)[index];
        path[level] = (uint32_t)node;
        index = node_parent(node);
    }
}

static inline __device__ uint32_t ancestor_at(const struct frontier &frontier, uint32_t index,
                                              int level)
{
    for (int at = frontier.depth - 1; at > level; at--)
        index = node_parent(level_nodes(frontier, at)[index]);
    return index;
}

/* What each partial match of one frontier counts for; see groups.cuh. So do those under it. */
struct weights {
    const uint128_t *of_match; /* NULL if each counts once. */
    int depth;
};

static inline __device__ uint128_t weight_of(const struct frontier &frontier,
                                             const struct weights &weights, uint32_t match)
{
    return weights.of_match ? weights.of_match[ancestor_at(frontier, match, weights.depth - 1)] : 1;
}

struct columns {
    uint8_t of_level[MAX_PATTERN_VERTICES];
};

/* A whole match as a row of the graph's own numbers, whose cells lie `stride` apart. */
static inline __device__ void write_row(const struct frontier &frontier, uint32_t index,
                                        const uint32_t *vertex_at, const struct columns &columns,
                                        uint64_t stride, uint32_t *row, uint32_t *path)
{
    path_read(frontier, index, path);
    for (int level = 0; level < frontier.depth; level++)
        row[columns.of_level[level] * stride] = map_vertex(vertex_at, path[level]);
}
