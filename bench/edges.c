/* edges SCALE: writes the Kronecker graph of graph.generate, density 16, as an edge list. */
#include "graph/generator.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { DENSITY = 16, EDGES_PER_BLOCK = 1 << 14, LINE_BYTES = 24 };

int main(int argc, char **argv)
{
    int scale = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
    if (scale < 10 || scale > 30) {
        fputs("usage: edges SCALE, from 10 to 30\n", stderr);
        return EXIT_FAILURE;
    }
    uint64_t edges = (uint64_t)DENSITY << scale;
#pragma omp parallel for ordered schedule(static, 1)
    for (uint64_t first = 0; first < edges; first += EDGES_PER_BLOCK) {
        char text[EDGES_PER_BLOCK * LINE_BYTES], *end = text;
        for (uint64_t i = first; i < first + EDGES_PER_BLOCK; i++) {
            struct edge edge = kron_edge(i, scale);
            end += sprintf(end, "%" PRIu32 " %" PRIu32 "\n", edge.source, edge.target);
        }
#pragma omp ordered
        fwrite(text, 1, (size_t)(end - text), stdout);
    }
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
