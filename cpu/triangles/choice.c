#include "cpu/triangles/choice.h"

enum { FLAT_DEGREE = 64 };

static bool is_flat(const struct cpu_graph *graph)
{
    return !graph->base.directed && graph->adjacency.longest <= FLAT_DEGREE;
}

struct triangle_query settled_query(const struct cpu_graph *graph, struct triangle_query query)
{
    if (query.orientation == ORIENT_AUTO)
        query.orientation = is_flat(graph) ? ORIENT_ID : ORIENT_DEGREE;
    if (query.strategy == STRATEGY_AUTO)
        query.strategy = is_flat(graph) ? STRATEGY_ONE_PHASE : STRATEGY_BITMAP;
    return query;
}
