/* What a search reads: the indexes in degree order, or else a version's own adjacency. */
#pragma once

#include "cpu/match/indexes.h"
#include "jobs/match/search.h"

struct search_view {
    uint32_t vertices;
    struct adjacency
        adjacency[DIRECTIONS]; /* Borrowed. Zeroed if the search has no use for them. */
    /* adjacency[ARRIVING] is then that of EITHER_WAY, and only the other end can tell of an arc. */
    bool lacks_arriving;
    const struct ordered_csr *ordered; /* NULL in the graph's own numbering. */

    const uint32_t *labels;    /* Of each vertex; NULL if none has any that matters. */
    const struct csr *members; /* A list for each label; NULL in the own numbering. */
    const uint64_t *roles;     /* Of each vertex, under a second plan. */
    struct csr role_lists;
    uint8_t role_directions[MAX_PATTERN_VERTICES]; /* Of the lists that each kind is taken from. */
};

/* Never blocks. */
struct index_cost search_view_cost(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                                   const struct match_query *query);
bool search_view_get(struct call *call, struct cpu_graph *graph, const struct match_query *query,
                     struct search_view *view);

static inline uint32_t search_view_number(const struct search_view *view, uint32_t graph_vertex)
{
    return view->ordered ? view->ordered->numbers[graph_vertex] : graph_vertex;
}

static inline uint32_t search_view_graph_vertex(const struct search_view *view, uint32_t number)
{
    return view->ordered ? view->ordered->dag->graph_vertices[number] : number;
}
