/* What a triangle job asks and gets, on either engine. Direction is ignored throughout. */
#pragma once

#include "graph/edges.h"

enum triangle_strategy { STRATEGY_AUTO, STRATEGY_ONE_PHASE, STRATEGY_TWO_PHASE, STRATEGY_BITMAP };
enum triangle_orientation { ORIENT_AUTO, ORIENT_ID, ORIENT_DEGREE };
enum triangle_detail { PER_GRAPH, PER_VERTEX, PER_EDGE };

/* Every combination is valid. */
struct triangle_query {
    enum triangle_strategy strategy;
    enum triangle_orientation orientation;
    enum triangle_detail per;
};

/* A count under way. Engines embed it as the first member of their own struct. */
struct triangle_run {
    struct triangle_query query; /* As it will run: nothing in it is AUTO. */
    uint64_t units;              /* Of work; may be 0. */
    uint64_t total_rows;         /* Vertices, edges with direction ignored, or 0 for PER_GRAPH. */
    uint64_t triangles;          /* Found by the units run so far. */
};

/* Rows [first, first + count) of the table, which must lie within it. The table has most triangles
 * first; ties go by vertex number, or by the edge's lower and then its higher end. */
struct triangle_rows {
    uint64_t first, count;

    /* PER_VERTEX */
    uint32_t *vertices;
    uint32_t *degrees; /* Distinct neighbours in either direction. */
    uint64_t *vertex_triangles;

    /* PER_EDGE. The lower end is the source, unless the graph is directed and lacks that arc. */
    struct edge *edges;
    uint32_t *edge_triangles;
};
