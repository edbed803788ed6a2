/* The thresholds come from timing kron graphs of scale 17 to 20 and rggs of density 4 to 64. */
#include "cpu/triangles/choice.h"

enum {
    /* Up to this degree, merging is as quick as a bitmap and needs no memory. */
    MERGE_DEGREE = 32,
    /* While no degree exceeds the mean by more than this factor, sorting by degree takes longer
     * than it saves. */
    FLAT_SKEW = 4,
};

struct triangle_query settled_query(const struct cpu_graph *graph, struct triangle_query query)
{
    const struct adjacency *lists = &graph->lists;
    /* A directed graph's lists say nothing of the arcs that arrive, so any vertex may be a hub. */
    uint64_t top_degree = graph->base.directed ? lists->vertices : lists->longest;
    bool short_lists = top_degree <= MERGE_DEGREE;
    bool flat = short_lists || top_degree * lists->vertices <= FLAT_SKEW * lists->arcs;
    if (query.orientation == ORIENT_AUTO)
        query.orientation = flat ? ORIENT_ID : ORIENT_DEGREE;
    if (query.strategy == STRATEGY_AUTO)
        query.strategy = short_lists ? STRATEGY_ONE_PHASE : STRATEGY_BITMAP;
    return query;
}
