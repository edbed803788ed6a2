/* csr SCALE PREFIX: writes the Kronecker graph of graph.generate, density 16, as G2Miner reads it:
 * both directions of each edge in sorted lists, in PREFIX.{meta.txt,vertex.bin,edge.bin}. */
#include "graph/generator.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { DENSITY = 16 };

static void require(bool ok, const char *what)
{
    if (!ok) {
        perror(what);
        exit(EXIT_FAILURE);
    }
}

static void write_file(const char *prefix, const char *suffix, const void *bytes, size_t length)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.%s", prefix, suffix);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0, path);
}

static int compare_keys(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

int main(int argc, char **argv)
{
    int scale = argc == 3 ? (int)strtol(argv[1], NULL, 10) : 0;
    if (scale < 2 || scale > 30) {
        fputs("usage: csr SCALE PREFIX\n", stderr);
        return EXIT_FAILURE;
    }
    uint64_t vertices = UINT64_C(1) << scale, drawn = 2 * DENSITY * vertices;
    uint64_t *keys = calloc(drawn, sizeof *keys), *offsets = calloc(vertices + 1, sizeof *offsets);
    uint32_t *neighbours = calloc(drawn, sizeof *neighbours);
    require(keys && offsets && neighbours, "csr");
#pragma omp parallel for
    for (uint64_t i = 0; i < drawn; i += 2) {
        struct edge edge = kron_edge(i / 2, scale);
        keys[i] = (uint64_t)edge.source << 32 | edge.target;
        keys[i + 1] = (uint64_t)edge.target << 32 | edge.source;
    }
    qsort(keys, drawn, sizeof *keys, compare_keys);

    uint64_t arcs = 0, longest = 0, i = 0;
    for (uint64_t vertex = 0; vertex < vertices; vertex++) {
        for (; i < drawn && keys[i] >> 32 == vertex; i++)
            if ((uint32_t)keys[i] != vertex && (i == 0 || keys[i] != keys[i - 1]))
                neighbours[arcs++] = (uint32_t)keys[i];
        offsets[vertex + 1] = arcs;
        if (arcs - offsets[vertex] > longest)
            longest = arcs - offsets[vertex];
    }
    /* The counts, the sizes of its four types, the largest degree, and no features or labels. */
    char meta[128];
    int length = snprintf(meta, sizeof meta, "%" PRIu64 " %" PRIu64 " 4 8 1 2 %" PRIu64 " 0 0 0\n",
                          vertices, arcs, longest);
    write_file(argv[2], "meta.txt", meta, (size_t)length);
    write_file(argv[2], "vertex.bin", offsets, (vertices + 1) * sizeof *offsets);
    write_file(argv[2], "edge.bin", neighbours, arcs * sizeof *neighbours);
    free(keys);
    free(offsets);
    free(neighbours);
    return EXIT_SUCCESS;
}
