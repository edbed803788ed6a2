/* shapes NAME: writes an edge list of a kind that graph.generate does not make, to find the graphs
 * on which a heuristic fails. It may have loops and repeats, and is the same every time. */
#include "bench/parallel_text.h"
#include "graph/generator.h"

#include <string.h>

enum {
    ITEMS_PER_BLOCK = 256,
    GRID_SIDE = 3000,
    SCALE = 20, /* Of the vertices of the uniform, bipartite and co-authorship graphs. */
    DENSITY = 16,
    DENSE_VERTICES = 20000,
    SPOKES = 10000000,
    PAPERS = 1 << 20,
    MOST_AUTHORS = 500,
    FIELD_AUTHORS = 2000,
};

/* An item's own random sequence in [0, 1). */
static double draw(uint32_t item, uint32_t turn)
{
    return generator_uniform((uint64_t)item << 32 | turn);
}

/* Like roads: a fifth of the streets are missing, and one block in twenty has a diagonal. */
static void put_crossing(FILE *out, uint32_t vertex)
{
    bool has_east = vertex % GRID_SIDE < GRID_SIDE - 1,
         has_south = vertex / GRID_SIDE < GRID_SIDE - 1;
    if (has_east && draw(vertex, 0) < 0.8)
        put_edge(out, vertex, vertex + 1);
    if (has_south && draw(vertex, 1) < 0.8)
        put_edge(out, vertex, vertex + GRID_SIDE);
    if (has_east && has_south && draw(vertex, 2) < 0.05)
        put_edge(out, vertex, vertex + GRID_SIDE + 1);
}

static void put_uniform(FILE *out, uint32_t vertex)
{
    for (uint32_t i = 0; i < DENSITY; i++)
        put_edge(out, vertex, (uint32_t)(draw(vertex, i) * (1 << SCALE)));
}

/* A quarter of all pairs. */
static void put_dense_row(FILE *out, uint32_t vertex)
{
    for (uint32_t other = 0; other < vertex; other++)
        if (draw(vertex, other) < 0.25)
            put_edge(out, vertex, other);
}

/* Like buyers and goods: a Kronecker graph whose rows and columns are different vertices. */
static void put_purchases(FILE *out, uint32_t item)
{
    for (uint64_t i = 0; i < DENSITY; i++) {
        struct edge edge = kron_edge((uint64_t)item * DENSITY + i, SCALE);
        put_edge(out, edge.source, edge.target + (1 << SCALE));
    }
}

/* A wheel, whose hub has the last number. */
static void put_spoke(FILE *out, uint32_t vertex)
{
    put_edge(out, vertex, SPOKES);
    put_edge(out, vertex, (vertex + 1) % SPOKES);
}

/* A clique. Most papers have a few authors and some have hundreds. They come from one field, where
 * a few people write much more than the rest, and neighbouring fields overlap by half. */
static void put_paper(FILE *out, uint32_t paper)
{
    uint32_t authors[MOST_AUTHORS], step = FIELD_AUTHORS / 2;
    uint32_t count = (uint32_t)fmin(2 / sqrt(1 - draw(paper, 0)), MOST_AUTHORS);
    uint32_t field = (uint32_t)(draw(paper, 1) * (1 << SCALE)) / step * step;
    for (uint32_t i = 0; i < count; i++) {
        double seniority = draw(paper, 2 + i);
        uint32_t author = field + (uint32_t)(seniority * seniority * FIELD_AUTHORS);
        authors[i] = kron_shuffle(author % (1 << SCALE), SCALE);
        for (uint32_t j = 0; j < i; j++)
            put_edge(out, authors[i], authors[j]);
    }
}

static const struct shape {
    const char *name;
    uint32_t items;
    void (*put_item)(FILE *out, uint32_t item);
} shapes[] = {
    {"grid", GRID_SIDE *GRID_SIDE, put_crossing},
    {"uniform", 1 << SCALE, put_uniform},
    {"dense", DENSE_VERTICES, put_dense_row},
    {"bipartite", 1 << SCALE, put_purchases},
    {"hub", SPOKES, put_spoke},
    {"cliques", PAPERS, put_paper},
};

static void put_shape_item(FILE *out, const void *shape, uint64_t item)
{
    ((const struct shape *)shape)->put_item(out, (uint32_t)item);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < sizeof shapes / sizeof *shapes; i++)
        if (strcmp(argv[1], shapes[i].name) == 0)
            return parallel_text_write((struct parallel_text){shapes[i].items, ITEMS_PER_BLOCK,
                                                              put_shape_item, &shapes[i]});
    fputs("usage: shapes grid|uniform|dense|bipartite|hub|cliques\n", stderr);
    return EXIT_FAILURE;
}
