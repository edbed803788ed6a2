/* The arithmetic of the synthetic graphs, shared by host and device code so that both engines
 * make the same graph, bit for bit. Compile without fused multiply-add. */
#pragma once

#include "graph/edges.h"
#include "runtime/mix.h"
#include "runtime/portable.h"

#include <math.h>

enum generator_kind { GENERATOR_KRON, GENERATOR_RGG };

/* An undirected graph on 2^scale vertices. */
struct generator {
    enum generator_kind kind;
    int scale;   /* 2 to 30. */
    int density; /* kron: edges drawn per vertex. rgg: the mean degree away from the border. */
};

/* The index-th number of a fixed random sequence in [0, 1). */
PORTABLE_FUNCTION double generator_uniform(uint64_t index)
{
    return (double)(mix_bits(index + UINT64_C(0x9e3779b97f4a7c15)) >> 11) * 0x1p-53;
}

/* Permutes [0, 2^scale), so that a vertex's number says nothing of its degree. */
PORTABLE_FUNCTION uint32_t kron_shuffle(uint32_t vertex, int scale)
{
    for (int round = 0; round < 3; round++) {
        vertex = (vertex * 0x9e3779b1U + 0x7f4a7c15U) & ((1U << scale) - 1);
        vertex ^= vertex >> ((scale + 1) / 2);
    }
    return vertex;
}

/* Each bit of the ends picks a quadrant of the matrix, with Graph500's odds 57:19:19:5. */
PORTABLE_FUNCTION struct edge kron_edge(uint64_t index, int scale)
{
    uint32_t row = 0, column = 0;
    for (int bit = 0; bit < scale; bit++) {
        double draw = generator_uniform(index * 64 + (uint64_t)bit);
        uint32_t quadrant = (uint32_t)(draw >= 0.57) + (draw >= 0.76) + (draw >= 0.95);
        row = row * 2 + quadrant / 2;
        column = column * 2 + quadrant % 2;
    }
    struct edge edge = {kron_shuffle(row, scale), kron_shuffle(column, scale)};
    return edge;
}

/* An rgg joins points of the unit square that are closer than a radius. The square is cut into
 * side * side cells no narrower than that, so a point's neighbours lie in the nine around it. */
struct rgg_grid {
    double radius_squared;
    uint32_t side;
};

struct rgg_point {
    double x, y;
};

static inline struct rgg_grid rgg_grid_of(const struct generator *generator)
{
    double radius = sqrt(generator->density / (M_PI * (double)(1U << generator->scale)));
    struct rgg_grid grid = {radius * radius, radius < 1 ? (uint32_t)(1 / radius) : 1};
    return grid;
}

PORTABLE_FUNCTION struct rgg_point rgg_point_of(uint32_t vertex)
{
    struct rgg_point point = {generator_uniform(2 * (uint64_t)vertex),
                              generator_uniform(2 * (uint64_t)vertex + 1)};
    return point;
}

/* Cell (i, j) has the number i * side + j. */
PORTABLE_FUNCTION uint32_t rgg_cell(struct rgg_grid grid, struct rgg_point point)
{
    return (uint32_t)(point.x * grid.side) * grid.side + (uint32_t)(point.y * grid.side);
}

PORTABLE_FUNCTION bool rgg_joined(struct rgg_grid grid, struct rgg_point a, struct rgg_point b)
{
    double dx = a.x - b.x, dy = a.y - b.y;
    return dx * dx + dy * dy < grid.radius_squared;
}

/* The edges drawn: exact for kron; for rgg, the mean plus many standard deviations. */
static inline uint64_t generator_edge_bound(const struct generator *generator)
{
    uint64_t draws = (uint64_t)generator->density << generator->scale;
    return generator->kind == GENERATOR_KRON ? draws : draws / 2 + draws / 64 + 1024;
}
