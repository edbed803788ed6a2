/* Writes a graph as an edge list.
 *
 *     edges kron SCALE               that of graph.generate, with density 16
 *     edges kron SCALE FIRST COUNT   other draws of the same generator
 *     edges path VERTICES            a path, its vertices in random order
 *     edges bush VERTICES            likewise a tree: each hangs from a random earlier one
 */
#include "bench/parallel_text.h"
#include "graph/generator.h"

#include <string.h>

enum { DENSITY = 16, MOST_SCALE = 30, EDGES_PER_BLOCK = 1 << 14 };
enum shape { KRON, PATH, BUSH, SHAPES };

struct request {
    enum shape shape;
    uint64_t size, skipped;
};

static struct edge edge_at(enum shape shape, uint64_t size, uint64_t i)
{
    if (shape == KRON)
        return kron_edge(i, (int)size);
    int scale = 64 - __builtin_clzll(size);
    uint64_t above = shape == PATH ? i : (uint64_t)(generator_uniform(i) * (double)(i + 1));
    return (struct edge){kron_shuffle((uint32_t)above, scale),
                         kron_shuffle((uint32_t)i + 1, scale)};
}

static void put_line(FILE *out, const void *context, uint64_t line)
{
    const struct request *request = context;
    struct edge edge = edge_at(request->shape, request->size, request->skipped + line);
    put_edge(out, edge.source, edge.target);
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"kron", "path", "bush"};
    enum shape shape = KRON;
    while (argc >= 3 && shape < SHAPES && strcmp(argv[1], names[shape]) != 0)
        shape++;
    uint64_t size = argc == 3 || (argc == 5 && shape == KRON) ? strtoull(argv[2], NULL, 10) : 0;
    if (shape == SHAPES || size < 2 || size > (shape == KRON ? MOST_SCALE : 1 << MOST_SCALE)) {
        fputs("usage: edges kron SCALE [FIRST COUNT], or edges path|bush VERTICES\n", stderr);
        return EXIT_FAILURE;
    }
    uint64_t edges = shape == KRON ? (uint64_t)DENSITY << size : size - 1, skipped = 0;
    if (argc == 5) {
        skipped = strtoull(argv[3], NULL, 10);
        edges = strtoull(argv[4], NULL, 10);
    }
    struct request request = {shape, size, skipped};
    return parallel_text_write((struct parallel_text){edges, EDGES_PER_BLOCK, put_line, &request});
}
