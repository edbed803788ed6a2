/* A small graph as a matrix, which is all that the oracles for matching look at. */
#pragma once

#include "tests/unit/engine/sample.h"

struct dense {
    uint32_t vertices;
    bool *arcs; /* [vertices][vertices], without loops; symmetric if the graph is undirected. */
};

struct dense dense_of(const struct sample *sample);
void dense_free(struct dense *dense);

static inline bool dense_arc(const struct dense *dense, uint32_t from, uint32_t to)
{
    return dense->arcs[(size_t)from * dense->vertices + to];
}

static inline bool dense_joined(const struct dense *dense, uint32_t u, uint32_t v)
{
    return dense_arc(dense, u, v) || dense_arc(dense, v, u);
}
