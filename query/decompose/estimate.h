/* Guesses at the time that an engine will take, in nanoseconds. They follow a program or a search
 * through a model of the graph, in which a set of vertices is a number for each band. */
#pragma once

#include "query/decompose/nodes.h"
#include "query/plan.h"

/* What an engine takes for each of these when it is busy. They must be the same on all ranks. */
struct prices {
    float node;        /* Starting any node. */
    float flat_entry;  /* A vertex or an entry of a list, in a node that is no core. */
    float launch;      /* Starting the teams of one size. */
    float step[TEAM_SIZES], teams[TEAM_SIZES]; /* And how many work at once. */
    float least_work[TEAM_SIZES];              /* For each step, from which on a size is used. */
    float outer, list, pull, push, slot;       /* An x; finding its list; a y; a table's slot. */
    float search_level, search_node, search_entry;
};

/* With all that grows with the lists' lengths at `percent` of its price. */
struct prices prices_scaled(struct prices prices, uint64_t percent);

struct program_cost {
    float total;
    float of_root[BANDS]; /* Of one that has the label. */
    uint8_t team_size[BANDS];
};

struct program_cost estimate_program(const struct nodes *nodes, const struct prices *prices,
                                     const struct core_program *program);

double estimate_search(const struct nodes *nodes, const struct prices *prices,
                       const struct match_search *search);
