/* Input graphs for the engine suites. */
#pragma once

#include "graph/generator.h"

struct sample {
    char name[96]; /* For failure messages. */
    uint32_t vertices;
    bool directed;
    struct edge *edges;
    size_t count, capacity;
};

struct sample sample_new(uint32_t vertices, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void sample_add(struct sample *sample, uint32_t source, uint32_t target);
void sample_free(struct sample *sample);

struct sample sample_clique(uint32_t vertices);
/* A clique less a perfect matching: its many maximal cliques defeat pivoting. */
struct sample sample_cocktail_party(uint32_t pairs);
struct sample sample_bipartite(uint32_t left, uint32_t right);
/* These have spokes + 1 vertices, and `hub` is the number of the centre. */
struct sample sample_star(uint32_t spokes, uint32_t hub);
struct sample sample_wheel(uint32_t spokes, uint32_t hub);
/* Vertices `spine` and `spine + 1` are joined to each other and to all the rest. */
struct sample sample_book(uint32_t vertices, uint32_t spine);
/* A ring in which each vertex is joined to the `reach` that follow it. */
struct sample sample_ring(uint32_t vertices, uint32_t reach);
struct sample sample_uniform(uint32_t vertices, size_t draws, uint64_t seed);
struct sample sample_skewed(uint32_t vertices, size_t draws, uint64_t seed);
/* Straight from the definitions: for an rgg, every pair of points is tried. */
struct sample sample_generated(const struct generator *generator);

/* These take a sample over and return it changed. */

/* Renumbers the vertices at random. */
struct sample shuffled(struct sample sample, uint64_t seed);
/* Flips and reorders the edges, and adds loops, repeats and reverse arcs. */
struct sample untidy(struct sample sample, bool directed, uint64_t seed);

enum { SAMPLE_BLOCKS = 7 };

/* The sample's edges in `blocks` of uneven size, some of them empty. */
struct edge_list sample_list(const struct sample *sample, struct edge_block blocks[SAMPLE_BLOCKS]);
