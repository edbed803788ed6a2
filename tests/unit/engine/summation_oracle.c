#include "tests/unit/engine/summation_oracle.h"

#include <stdlib.h>
#include <string.h>

/* Both tables are [vertices][vertices]. */
struct tables {
    const struct dense *graph;
    uint32_t *neighbours; /* Each row starts with its vertex's. */
    uint32_t *common;     /* How many neighbours two vertices share. */
};

static uint32_t common(const struct tables *tables, uint32_t u, uint32_t v)
{
    return tables->common[(size_t)u * tables->graph->vertices + v];
}

static uint32_t degree(const struct tables *tables, uint32_t v)
{
    return common(tables, v, v);
}

static uint32_t *neighbours(const struct tables *tables, uint32_t v)
{
    return tables->neighbours + (size_t)v * tables->graph->vertices;
}

static struct tables tables_of(const struct dense *graph)
{
    size_t side = graph->vertices;
    struct tables tables = {graph, calloc(side * side + 1, sizeof(uint32_t)),
                            calloc(side * side + 1, sizeof(uint32_t))};
    for (uint32_t middle = 0; middle < side; middle++) {
        uint32_t *ends = neighbours(&tables, middle), count = 0;
        for (uint32_t v = 0; v < side; v++)
            if (dense_joined(graph, middle, v))
                ends[count++] = v;
        for (uint32_t i = 0; i < count; i++)
            for (uint32_t j = 0; j < count; j++)
                tables.common[ends[i] * side + ends[j]]++;
    }
    return tables;
}

/* Paths u-x-y-v, where u and v are joined. */
static uint64_t squares_through(const struct tables *tables, uint32_t u, uint32_t v)
{
    uint64_t squares = 0;
    for (uint32_t i = 0; i < degree(tables, u); i++)
        if (neighbours(tables, u)[i] != v)
            squares += common(tables, neighbours(tables, u)[i], v) - 1;
    return squares;
}

/* Paths x-u-v-y, closed by a fifth vertex. */
static uint64_t pentagons_through(const struct tables *tables, uint32_t u, uint32_t v)
{
    const uint32_t *xs = neighbours(tables, u), *ys = neighbours(tables, v);
    uint32_t x_count = degree(tables, u), y_count = degree(tables, v);
    uint64_t pentagons = 0;
    for (const uint32_t *x = xs; x < xs + x_count; x++)
        for (const uint32_t *y = ys; *x != v && y < ys + y_count; y++)
            if (*y != u && *y != *x)
                pentagons += common(tables, *x, *y) - dense_joined(tables->graph, u, *y) -
                             dense_joined(tables->graph, v, *x);
    return pentagons;
}

/* The cliques of `size` among these vertices. */
static uint64_t cliques_among(const struct dense *graph, const uint32_t *vertices, uint32_t count,
                              uint32_t size)
{
    if (size == 1 || count == 0)
        return count;
    uint64_t cliques = 0;
    uint32_t joined[count];
    for (uint32_t i = size - 1; i < count; i++) {
        uint32_t kept = 0;
        for (uint32_t j = 0; j < i; j++)
            if (dense_joined(graph, vertices[i], vertices[j]))
                joined[kept++] = vertices[j];
        cliques += cliques_among(graph, joined, kept, size - 1);
    }
    return cliques;
}

static void add_edge(const struct tables *tables, struct summation_query query, uint32_t u,
                     uint32_t v, struct count sums[FORMULA_SUMS])
{
    uint64_t d = degree(tables, u), e = degree(tables, v), t = common(tables, u, v);
    uint64_t q = squares_through(tables, u, v);
    for (int sum = 0; sum < FIRST_VERTEX_SUM; sum++)
        count_add_wide(&sums[sum], summation_edge_term(sum, d, e, t));
    count_add_choices(&sums[SUM_BOOKS], 1, t, query.size);
    count_add_wide(&sums[SUM_SQUARES], q);
    count_add_wide(&sums[SUM_SQUARE_ROOFS], q * t);
    count_add_wide(&sums[SUM_SQUARE_TAILS], q * (d + e - 4));
    if (query.sums >> SUM_PENTAGONS & 1)
        count_add_wide(&sums[SUM_PENTAGONS], pentagons_through(tables, u, v));
}

static void add_vertex(const struct tables *tables, struct summation_query query, uint32_t u,
                       struct count sums[FORMULA_SUMS])
{
    uint64_t d = degree(tables, u), triangle_sides = 0, onward = 0;
    uint32_t lower = 0;
    for (uint32_t i = 0; i < d; i++) {
        uint32_t v = neighbours(tables, u)[i];
        triangle_sides += common(tables, u, v);
        onward += degree(tables, v) - 1;
        if (v < u) {
            add_edge(tables, query, u, v, sums);
            lower++;
        }
    }
    for (int sum = FIRST_VERTEX_SUM; sum < FIRST_KERNEL_SUM; sum++)
        count_add_wide(&sums[sum], summation_vertex_term(sum, d, triangle_sides / 2, onward));
    count_add_choices(&sums[SUM_STARS], 1, d, query.size);
    if (query.sums >> SUM_CLIQUES & 1)
        count_add_wide(&sums[SUM_CLIQUES],
                       cliques_among(tables->graph, neighbours(tables, u), lower, query.size - 1));
}

void brute_summation(const struct dense *graph, struct summation_query query,
                     struct count sums[FORMULA_SUMS])
{
    struct tables tables = tables_of(graph);
    memset(sums, 0, FORMULA_SUMS * sizeof *sums);
    for (uint32_t u = 0; u < graph->vertices; u++)
        add_vertex(&tables, query, u, sums);
    /* A cycle was met at each of its edges. */
    count_divide(&sums[SUM_SQUARES], 4);
    count_divide(&sums[SUM_PENTAGONS], 5);
    free(tables.neighbours);
    free(tables.common);
}
