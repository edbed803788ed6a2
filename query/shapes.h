/* The patterns that have names. */
#pragma once

#include "query/pattern.h"

/* One graph, or a family with a member of each size from `vertices` up. */
struct shape {
    const char *name;
    int vertices;
    const char *edges;                          /* Of one graph: pairs of letters, as in "ab bc". */
    bool (*joins)(int low, int high, int size); /* Of a family. */
};

/* In any letter case. NULL if there is none. */
const struct shape *shape_find(const char *name, size_t length);

static inline bool shape_has_size(const struct shape *shape, int vertices)
{
    return shape->joins ? vertices >= shape->vertices : vertices == shape->vertices;
}

/* Fills joined[vertices], for a size that the shape has. */
void shape_draw(const struct shape *shape, int vertices, uint64_t *joined);
