/* Guesses at the time that an engine will take, in nanoseconds. A program is followed
 * through a model of the graph, in which a set of vertices is a number for each band. */
#pragma once

#include "query/decompose/nodes.h"
#include "query/decompose/probe.h"

/* Where a table's entries are found. */
enum access { NEAR_DIRECT, NEAR_HASHED, FAR_DIRECT, FAR_HASHED, ACCESSES };

/* What an engine takes for each of these when it is busy. They must be the same on all ranks. */
struct prices {
    float node;             /* Starting any node. */
    float flat_entry;       /* A vertex or an entry of a list, in a node that is no core. */
    float launch;           /* Starting the teams of one size. */
    float step[TEAM_SIZES]; /* 0 for a size that is not to be used. */
    float teams[TEAM_SIZES];
    float near_bytes[TEAM_SIZES]; /* 0 if tables are not those of layout.h, but all NEAR_DIRECT. */

    /* These grow with the lengths of the lists. */
    float outer, list, inner; /* An x; finding its list; a y. */
    float find[ACCESSES], add[ACCESSES];
    float clear[2], slot; /* A byte, near and far; and running through a table. */
    float rare_case;      /* A y that has a weight or a wide value, or is credited. */
    float merge;          /* A step of one, in a group of lanes. */
    float search_node, search_test, tail_test, fewest_tail_test;

    float search_level;
    float kernel_pair; /* Two of a vertex's earlier neighbours, in the kernels for cliques. */
};

/* With all that grows with the lists' lengths at `percent` of its price. */
struct prices prices_scaled(struct prices prices, uint64_t percent);

struct program_cost {
    float total;
    int bands;      /* That were looked at. */
    uint64_t sizes; /* The mask of those of its teams. Each takes a launch. */
    float of_band[BANDS];
    float of_root[BANDS];      /* Of one that has the label. */
    float most_parts[BANDS];   /* Each does the root's own level again. */
    float depth_ratio[BANDS];  /* Of what a root takes, to what its first two levels take. */
    float inner_length[BANDS]; /* On average. */
    uint8_t team_size[BANDS];
};

/* It begins with the bands that cost `rival` most. The total is infinite once those show that the
 * program is no better. */
struct program_cost estimate_program(const struct nodes *nodes, const struct prices *prices,
                                     const struct core_program *program,
                                     const struct program_cost *rival);

/* Of a pattern of up to TERM_VERTICES. */
struct probed_search probed_search_of(const struct match_search *search);
/* `count` is a multiple of BANDS. */
double estimate_search(const struct prices *prices, const struct probed_search *search,
                       const struct probe_result *results, uint32_t count);
