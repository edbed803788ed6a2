/* A graph's adjacency as kernels read it: a base CSR, and pages of changed lists. Lists are sorted,
 * without loops or repeats: both directions of an undirected edge, or the arcs that leave each
 * vertex of a directed graph. */
#pragma once

#include "gpu/kernel.cuh"
#include "gpu/memory/arrays.cuh"

struct csr {
    const uint64_t *offsets;    /* [vertices + 1] */
    const uint32_t *neighbours; /* [arcs] */
    uint64_t arcs;
    uint32_t vertices;
};

/* A warp copies a page with a lane for each vertex. */
enum { PAGE_VERTICES = WARP_THREADS };

/* Where each of some consecutive vertices has its list: in the base or in the heap. An empty list
 * in a page has no address. */
struct list_page {
    struct span lists[PAGE_VERTICES];
};

struct adjacency {
    struct csr base;
    /* NULL if the base is all there is. Otherwise an entry for every PAGE_VERTICES vertices, which
     * is NULL if none of them has changed. */
    struct list_page **pages;
    uint64_t arcs;
    uint32_t vertices;
    bool directed;
};

static inline struct adjacency adjacency_of(struct csr lists, bool directed)
{
    return {lists, NULL, lists.arcs, lists.vertices, directed};
}

static inline __host__ __device__ uint32_t page_count(uint32_t vertices)
{
    return (uint32_t)divide_up(vertices, PAGE_VERTICES);
}

static inline __device__ struct span neighbours_of(const struct csr &lists, uint32_t vertex)
{
    uint64_t start = lists.offsets[vertex];
    return {lists.neighbours + start, (uint32_t)(lists.offsets[vertex + 1] - start)};
}

static inline __device__ struct span neighbours_of(const struct adjacency &graph, uint32_t vertex)
{
    if (graph.pages) {
        if (const struct list_page *page = graph.pages[vertex / PAGE_VERTICES])
            return page->lists[vertex % PAGE_VERTICES];
        if (vertex >= graph.base.vertices)
            return {graph.base.neighbours, 0};
    }
    return neighbours_of(graph.base, vertex);
}

/* For a vertex that may have been added in a later version. */
static inline __device__ struct span neighbours_if_any(const struct adjacency &graph,
                                                       uint32_t vertex)
{
    return vertex < graph.vertices ? neighbours_of(graph, vertex) : span{};
}

static inline __device__ bool has_arc(const struct adjacency &graph, uint32_t from, uint32_t to)
{
    return span_find(neighbours_of(graph, from), to) != NOT_FOUND;
}

/* The arcs counted through in order, so that a kernel can give a thread to each. */
struct numbered_arcs {
    struct adjacency graph;
    const uint64_t *offsets; /* [vertices + 1] */
};

static inline __device__ struct edge arc_at(const struct numbered_arcs &arcs, uint64_t arc)
{
    uint32_t from = row_of(arcs.offsets, arcs.graph.vertices, arc);
    return {from, arcs.graph.pages ? neighbours_of(arcs.graph, from).ids[arc - arcs.offsets[from]]
                                   : arcs.graph.base.neighbours[arc]};
}

static inline __device__ uint32_t arc_target(const struct numbered_arcs &arcs, uint64_t arc)
{
    return arcs.graph.pages ? arc_at(arcs, arc).target : arcs.graph.base.neighbours[arc];
}

uint64_t csr_bytes(uint32_t vertices, uint64_t arcs);

/* Free for a flat graph. Otherwise it adds to `scratch`. */
struct numbered_arcs number_arcs(struct gpu_stream *stream, const struct adjacency &graph,
                                 struct arrays *scratch);
uint64_t numbering_bytes(const struct adjacency &graph);
