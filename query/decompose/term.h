/* A small graph with weights. Its value is a sum over its homomorphisms, the maps into the data
 * graph that keep labels and edges but may send two vertices to one. Each adds the product of the
 * weights at the vertices and edges that it lands on. */
#pragma once

#include "query/decompose/program.h"

#include <stdbool.h>

/* A term with a FIRST has a value at each vertex, and with a SECOND too at each edge. */
enum role {
    FIRST = 1,
    SECOND = 2,
    IS_PLACED = 4, /* A core has been split by where it lands. */
    IS_MERGED = 8, /* In such a split, so its lists may no longer be the core's. */
};

/* All that is not used is zero, so that terms compare as bytes. Masks are of its vertices. */
struct term {
    uint32_t labels[TERM_VERTICES];
    weight_ref weights[TERM_VERTICES];
    uint16_t joined[TERM_VERTICES];
    uint16_t earlier[TERM_VERTICES]; /* These land on lower numbers. Transitively closed. */
    weight_ref edge_weights[TERM_VERTICES][TERM_VERTICES];
    uint8_t directions[TERM_VERTICES][TERM_VERTICES]; /* Those allowed; 0 where not joined. */
    uint8_t roles[TERM_VERTICES];
    int vertices;
};

void term_join(struct term *term, int from, int to, uint8_t directions);

/* The part on the vertices of `kept`. */
struct term term_part(const struct term *term, uint64_t kept);

/* Renumbers the vertices, so that terms that differ only in their numbering nearly always become
 * equal. One that is missed costs time, and never changes an answer. */
struct term term_canonical(const struct term *term);

/* Gives two vertices one colour if nothing near them tells them apart. */
void term_colour(const struct term *term, uint64_t colours[TERM_VERTICES]);

/* What `start` is connected to by paths inside `within`. */
uint64_t term_reach(const struct term *term, int start, uint64_t within);

/* Or NO_SUCH_VERTEX. */
int term_vertex_with(const struct term *term, enum role role);
