/* The right answers for a sample, found without orienting or relabelling anything. */
#pragma once

#include "tests/unit/engine/sample.h"

struct vertex_row {
    uint32_t vertex, degree;
    uint64_t triangles;
};

struct edge_row {
    struct edge edge;
    uint32_t triangles;
};

struct oracle {
    char name[sizeof((struct sample *)0)->name];
    uint32_t vertices;
    bool directed;
    uint64_t edges, loops, repeats, triangles;
    uint64_t pairs; /* Edges with direction ignored. */

    /* In the order of jobs/triangles/triangles.h. */
    struct vertex_row *vertex_rows;
    struct edge_row *edge_rows;
};

struct oracle oracle_of(const struct sample *sample);
void oracle_free(struct oracle *oracle);
