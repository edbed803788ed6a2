/* The small shapes of a census, in their published numberings. Each is text for pattern_parse(),
 * whose vertices are a, b, c and so on, in that order. */
#pragma once

#include <stdint.h>

enum { MAX_GRAPHLET_VERTICES = 5, GRAPHLETS = 30, ORBITS = 73, TRIADS = 16 };

struct graphlet {
    const char *pattern;
    int vertices;
    /* Vertices share an orbit if a symmetry exchanges them. The numbers are ORCA's. */
    uint8_t orbits[MAX_GRAPHLET_VERTICES];
};

/* The connected graphs of two to five vertices: Pržulj's G0 to G29 (Bioinformatics, 2007). Their
 * sizes and their orbits both rise. */
extern const struct graphlet graphlets[GRAPHLETS];

/* How many there are in graphlets of up to so many vertices, from 1 to MAX_GRAPHLET_VERTICES. So
 * those of exactly `vertices` are numbered from graphlets_up_to(vertices - 1). */
int graphlets_up_to(int vertices);
int orbits_up_to(int vertices);

struct triad {
    const char *name;
    const char *pattern; /* To be matched as induced. */
};

/* The directed graphs of three vertices, in Holland and Leinhardt's order. The digits of a name
 * count the pairs with two arcs, with one and with none. */
extern const struct triad triads[TRIADS];
