#include "tests/unit/engine/oracle.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Up to here every third vertex is tried against a matrix; beyond, sorted lists are merged. */
    MATRIX_VERTICES = 1100,
    /* A hub's list cannot be walked once for each of its edges. */
    MERGE_RATIO = 32,
};

enum { UPWARD = 1, DOWNWARD = 2 };

struct pair {
    uint32_t low, high;
    unsigned arcs; /* UPWARD, DOWNWARD or both. */
};

struct adjacency {
    uint32_t vertices;
    uint8_t *matrix; /* NULL above MATRIX_VERTICES. */
    size_t *start;
    uint32_t *neighbours;
};

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_number(const void *a, const void *b)
{
    return compare(*(const uint32_t *)a, *(const uint32_t *)b);
}

static uint64_t pair_key(uint32_t u, uint32_t v)
{
    return u < v ? (uint64_t)u << 32 | v : (uint64_t)v << 32 | u;
}

static int by_ends(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    return compare(pair_key(a->low, a->high), pair_key(b->low, b->high));
}

static int by_vertex_rank(const void *left, const void *right)
{
    const struct vertex_row *a = left, *b = right;
    return a->triangles != b->triangles ? compare(b->triangles, a->triangles)
                                        : compare(a->vertex, b->vertex);
}

static int by_edge_rank(const void *left, const void *right)
{
    const struct edge_row *a = left, *b = right;
    return a->triangles != b->triangles ? compare(b->triangles, a->triangles)
                                        : compare(pair_key(a->edge.source, a->edge.target),
                                                  pair_key(b->edge.source, b->edge.target));
}

/* Also fills in the counts of loops, repeats, edges and pairs. */
static struct pair *distinct_pairs(const struct sample *sample, struct oracle *oracle)
{
    struct pair *pairs = calloc(sample->count + 1, sizeof *pairs);
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < sample->count; i++) {
        uint32_t u = sample->edges[i].source, v = sample->edges[i].target;
        if (u < v)
            pairs[count++] = (struct pair){u, v, UPWARD};
        else if (u > v)
            pairs[count++] = (struct pair){v, u, sample->directed ? DOWNWARD : UPWARD};
    }
    qsort(pairs, count, sizeof *pairs, by_ends);
    for (size_t i = 0; i < count; i++)
        if (kept && by_ends(&pairs[kept - 1], &pairs[i]) == 0)
            pairs[kept - 1].arcs |= pairs[i].arcs;
        else
            pairs[kept++] = pairs[i];
    for (size_t i = 0; i < kept; i++)
        oracle->edges += pairs[i].arcs == (UPWARD | DOWNWARD) ? 2 : 1;
    oracle->pairs = kept;
    oracle->loops = sample->count - count;
    oracle->repeats = count - oracle->edges;
    return pairs;
}

/* The pairs are sorted, so the lists come out sorted too. */
static struct adjacency adjacency_of(uint32_t vertices, const struct pair *pairs, size_t count)
{
    struct adjacency graph = {
        .vertices = vertices,
        .matrix = vertices <= MATRIX_VERTICES ? calloc(vertices * vertices + 1, 1) : NULL,
        .start = calloc((size_t)vertices + 2, sizeof *graph.start),
        .neighbours = calloc(2 * count + 1, sizeof *graph.neighbours),
    };
    for (size_t i = 0; i < count; i++) {
        graph.start[pairs[i].low + 2]++;
        graph.start[pairs[i].high + 2]++;
    }
    for (uint32_t v = 0; v < vertices; v++)
        graph.start[v + 2] += graph.start[v + 1];
    for (size_t i = 0; i < count; i++) {
        uint32_t low = pairs[i].low, high = pairs[i].high;
        graph.neighbours[graph.start[low + 1]++] = high;
        graph.neighbours[graph.start[high + 1]++] = low;
        if (graph.matrix)
            graph.matrix[low * vertices + high] = graph.matrix[high * vertices + low] = 1;
    }
    return graph;
}

static uint32_t degree_of(const struct adjacency *graph, uint32_t v)
{
    return graph->start[v + 1] - graph->start[v];
}

static uint32_t common_neighbours(const struct adjacency *graph, uint32_t u, uint32_t v)
{
    uint32_t found = 0;
    if (graph->matrix) {
        for (uint32_t w = 0; w < graph->vertices; w++)
            found +=
                graph->matrix[u * graph->vertices + w] & graph->matrix[v * graph->vertices + w];
        return found;
    }
    if (degree_of(graph, u) > degree_of(graph, v))
        return common_neighbours(graph, v, u);
    const uint32_t *a = graph->neighbours + graph->start[u], *a_end = a + degree_of(graph, u);
    const uint32_t *b = graph->neighbours + graph->start[v], *b_end = b + degree_of(graph, v);
    if (b_end - b > MERGE_RATIO * (a_end - a)) {
        for (; a < a_end; a++)
            found += bsearch(a, b, b_end - b, sizeof *b, by_number) != NULL;
        return found;
    }
    while (a < a_end && b < b_end) {
        uint32_t x = *a, y = *b;
        found += x == y;
        a += x <= y;
        b += y <= x;
    }
    return found;
}

struct oracle oracle_of(const struct sample *sample)
{
    struct oracle oracle = {.vertices = sample->vertices, .directed = sample->directed};
    memcpy(oracle.name, sample->name, sizeof oracle.name);
    struct pair *pairs = distinct_pairs(sample, &oracle);
    struct adjacency graph = adjacency_of(sample->vertices, pairs, oracle.pairs);
    struct vertex_row *vertex_rows = calloc((size_t)sample->vertices + 1, sizeof *vertex_rows);
    struct edge_row *edge_rows = calloc(oracle.pairs + 1, sizeof *edge_rows);

    for (size_t i = 0; i < oracle.pairs; i++) {
        uint32_t low = pairs[i].low, high = pairs[i].high;
        uint32_t triangles = common_neighbours(&graph, low, high);
        edge_rows[i].edge =
            pairs[i].arcs & UPWARD ? (struct edge){low, high} : (struct edge){high, low};
        edge_rows[i].triangles = triangles;
        vertex_rows[low].triangles += triangles;
        vertex_rows[high].triangles += triangles;
        oracle.triangles += triangles;
    }
    /* A triangle has three edges, two of them at each of its vertices. */
    oracle.triangles /= 3;
    for (uint32_t v = 0; v < sample->vertices; v++)
        vertex_rows[v] = (struct vertex_row){v, degree_of(&graph, v), vertex_rows[v].triangles / 2};
    qsort(vertex_rows, sample->vertices, sizeof *vertex_rows, by_vertex_rank);
    qsort(edge_rows, oracle.pairs, sizeof *edge_rows, by_edge_rank);
    oracle.vertex_rows = vertex_rows;
    oracle.edge_rows = edge_rows;

    free(pairs);
    free(graph.matrix);
    free(graph.start);
    free(graph.neighbours);
    return oracle;
}

void oracle_free(struct oracle *oracle)
{
    free(oracle->vertex_rows);
    free(oracle->edge_rows);
    *oracle = (struct oracle){0};
}
