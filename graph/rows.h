/* An input's rows with work left to do on them: numbering their ids, and merging their weights. An
 * engine may do that as it builds the graph, with the same results as the readers' own code. */
#pragma once

#include "graph/edges.h"
#include "graph/overlay.h"
#include "runtime/portable.h"

#include <float.h>
#include <math.h>

/* Weighed rows that follow one another both in the input and in a block. Threads fill their blocks
 * in any order, but the runs sorted by line give the order of the input. */
struct row_run {
    uint64_t line;
    size_t block, first, count;
};

/* It goes with an edge list. The pointers are counted memory, which its owner frees. */
struct row_work {
    /* Not 0 if the ends are still integer ids of at most so many bits. The list's `vertices` is
     * then only a bound. */
    int id_bits;
    bool weighted;
    bool keeps_first;      /* Of an edge's weights. Otherwise they add up, in the input's order. */
    bool may_be_both_ways; /* Turned rows do not count if every edge's ways_agree(). */
    struct row_run *runs;  /* If it is weighted: in the order of the input. */
    size_t run_count;

    /* The results, in `budget`. */
    struct budget *budget;
    int64_t *ids;            /* Rising, one for each vertex. */
    struct overlay *by_edge; /* As the base of a property: see graph/property.h. */
    long double total_weight;
    bool is_both_ways;
};

/* The rows of one edge so far. A turned row has the higher end of an undirected edge first. */
struct ways {
    uint64_t straight_rows, turned_rows;
    double straight, turned, total;
};

PORTABLE_FUNCTION void ways_add(struct ways *ways, bool is_turned, double weight)
{
    ways->straight_rows += !is_turned;
    ways->turned_rows += is_turned;
    ways->straight += is_turned ? 0 : weight;
    ways->turned += is_turned ? weight : 0;
    ways->total += weight;
}

PORTABLE_FUNCTION bool ways_agree(struct ways ways)
{
    if (!ways.straight_rows || !ways.turned_rows)
        return false;
    /* Each addition may round, and the two ways may list the same weights in different orders. */
    double additions = (double)(ways.straight_rows + ways.turned_rows - 2);
    return fabs(ways.straight - ways.turned) <=
           additions * DBL_EPSILON * fmin(ways.straight, ways.turned);
}
