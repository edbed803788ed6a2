/* A graph's edge weights, on the host. Immutable, so any thread may read them. */
#pragma once

#include "runtime/budget.h"
#include "runtime/control.h"

/* What the rows of one edge make of their weights. */
enum repeats {
    /* They add up; but if an undirected input lists every edge both ways, and the rows u v come to
     * the same weight as the rows v u, only those of one way do. */
    REPEATS_AUTO,
    REPEATS_SUM,
    REPEATS_FIRST,
    /* A flag, for a batch. The rows that are to add up stay apart, each with an entry in `of_edge`.
     * Added to the present weight one by one, they round as they would have in a load. */
    REPEATS_APART = 4,
};

/* This is the first member of a larger struct. What a reader makes is flat. Of what an update
 * makes, only `count` may be read until weights_flatten() has succeeded. */
struct weights {
    uint64_t count;
    /* One for each edge of the simple graph, in the order of the engine's graph_edges(). None is
     * negative, and their total is finite. */
    const double *of_edge;
};

/* Accepts NULL. Each job that reads `of_edge` calls this first. The first call may take time linear
 * in the edges and other callers wait for it, so this is not for the loop thread. If that call
 * fails, the next tries again. */
bool weights_flatten(struct weights *weights, struct budget *budget, const struct control *control,
                     struct error *err);

/* Returns `weights`, which may be NULL, and now takes one more weights_free(). Any thread. */
struct weights *weights_retain(struct weights *weights);
/* Accepts NULL. Any thread; versions may go in any order. */
void weights_free(struct weights *weights);
