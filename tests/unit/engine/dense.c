#include "tests/unit/engine/dense.h"

#include <stdlib.h>

struct dense dense_of(const struct sample *sample)
{
    size_t side = sample->vertices;
    struct dense dense = {sample->vertices, calloc(side * side + 1, sizeof *dense.arcs)};
    for (size_t i = 0; i < sample->count; i++) {
        struct edge edge = sample->edges[i];
        if (edge.source == edge.target)
            continue;
        dense.arcs[edge.source * side + edge.target] = true;
        if (!sample->directed)
            dense.arcs[edge.target * side + edge.source] = true;
    }
    return dense;
}

void dense_free(struct dense *dense)
{
    free(dense->arcs);
    *dense = (struct dense){0};
}
