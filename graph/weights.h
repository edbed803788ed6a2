/* A graph's edge weights, on the host. Immutable, so any thread may read them. */
#pragma once

#include <stdint.h>

/* What the rows of one edge make of their weights. */
enum repeats {
    /* They add up; but in an undirected graph, if the rows u v and the rows v u come to the same
     * weight, they are one edge listed both ways. */
    REPEATS_AUTO,
    REPEATS_SUM,
    REPEATS_FIRST,
};

/* This is the first member of a larger struct. */
struct weights {
    uint64_t count;
    /* One for each edge of the simple graph, in the order of the engine's graph_edges(). None is
     * negative, and their total is finite. */
    const double *of_edge;
};

/* Accepts NULL. Returns the memory to the budget that it was read under. */
void weights_free(struct weights *weights);
