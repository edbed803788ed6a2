/* A pattern's symmetries: the permutations of its vertices that keep edges, arcs, labels and pins.
 * They can number 64!, so only orbits are offered. */
#pragma once

#include "query/pattern.h"
#include "runtime/control.h"

struct symmetry {
    const struct pattern *pattern;
    const struct control *control;
    uint64_t arcs_in[MAX_PATTERN_VERTICES];
    /* A vertex, and those that it can be swapped with while all others stay. */
    uint64_t twins[MAX_PATTERN_VERTICES];
};

/* Stands for the symmetries that fix some chosen vertices: each of them maps every cell to itself.
 * The order of the cells does not depend on how the pattern's vertices are numbered. */
struct colouring {
    uint64_t cells[MAX_PATTERN_VERTICES];
    int count;
    uint64_t history; /* A hash of how the cells came about. */
};

/* Keeps both pointers. `all` fixes only the pinned vertices. */
void symmetry_start(struct symmetry *symmetry, const struct pattern *pattern,
                    const struct control *control, struct colouring *all);

/* Those of the symmetries in `from` that also fix `vertex`. */
void symmetry_fix(const struct symmetry *symmetry, const struct colouring *from, int vertex,
                  struct colouring *fixed);

/* The vertices that the colouring cannot tell from `vertex`. They include its orbit. */
uint64_t symmetry_lookalikes(const struct colouring *colouring, int vertex);

/* Where the symmetries in `colouring` can take `vertex`. Too small if the job has been stopped. */
uint64_t symmetry_orbit(const struct symmetry *symmetry, const struct colouring *colouring,
                        int vertex);
