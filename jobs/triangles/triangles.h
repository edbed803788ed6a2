/* What a triangle job asks and gets, on either engine. Direction is ignored throughout. */
#pragma once

#include "graph/edges.h"
#include "graph/id_places.h"

enum triangle_strategy { STRATEGY_AUTO, STRATEGY_ONE_PHASE, STRATEGY_TWO_PHASE, STRATEGY_BITMAP };
enum triangle_orientation { ORIENT_AUTO, ORIENT_ID, ORIENT_DEGREE };
enum triangle_detail { PER_GRAPH, PER_VERTEX, PER_EDGE };

/* Every combination is valid. */
struct triangle_query {
    enum triangle_strategy strategy;
    enum triangle_orientation orientation;
    enum triangle_detail per;
    struct id_places places; /* For the rows. */
    bool is_distributed;     /* Other ranks will run some of the units. */
};

/* A count under way. Engines embed it as the first member of their own struct. */
struct triangle_run {
    struct triangle_query query; /* As it will run: nothing in it is AUTO. */
    uint64_t units;              /* Of work; may be 0. */
    uint64_t total_rows;         /* Vertices, edges with direction ignored, or 0 for PER_GRAPH. */
    uint64_t triangles;          /* Found by the units run so far. */
    uint64_t
        fingerprint;     /* If shared. Where two runs agree on it, a unit means the same to both. */
    bool is_out_of_core; /* It is a run of struct out_of_core_ops. For graph/out_of_core/ to set and
                            read. */
};

/* Rows [first, first + count) of the table, which must lie within it. The table has most triangles
 * first; ties go by the vertex's place, or by those of the edge's lower and then higher end. */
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
