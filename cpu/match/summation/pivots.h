/* Counts the cliques in one root's matrix by pivoting (jobs/cliques/leaves.h).
 *
 * A frame stands for the cliques that have all its held vertices, any of its pivots, and a clique
 * of its candidates. A candidate that is joined to all the others becomes a pivot. To make one so,
 * the best-joined candidate loses its non-neighbours: each in turn is held in a frame of its own,
 * and then dropped. */
#pragma once

#include "cpu/runtime/arrays.h"
#include "cpu/sets/kernels.h"
#include "jobs/cliques/leaves.h"

struct pivot_frame {
    uint32_t held, pivots;
    uint32_t best;  /* UNEXAMINED, or the candidate whose non-neighbours are being dropped. */
    uint32_t words; /* Of the candidates. */
    uint64_t *candidates;
};

#define UNEXAMINED UINT32_MAX

struct pivoter {
    const struct set_kernels *kernels;
    struct clique_sizes sizes;
    struct leaf_table *leaves;
    uint32_t *degrees;
    struct bit_matrix matrix; /* With both triangles. */
    uint32_t depth;
    struct pivot_frame stack[MOST_HELD];
};

/* For matrices of up to `longest` rows. */
uint64_t pivoter_bytes(struct clique_sizes sizes, uint32_t longest);
void pivoter_equip(struct call *call, struct arrays *arrays, struct clique_sizes sizes,
                   uint32_t longest, struct pivoter *pivoter);
struct leaf_table *leaves_new(struct call *call, struct arrays *arrays, struct clique_sizes sizes,
                              uint32_t longest);

/* Gives an idle pivoter a copy of an unexamined frame. */
void pivoter_begin(struct pivoter *pivoter, struct bit_matrix matrix, struct pivot_frame frame);
/* Works for about so many steps or until it is idle, and returns how many it took. */
uint64_t pivoter_run(struct pivoter *pivoter, uint64_t steps);

/* The shallowest frame of at most `words` that has a part to spare, or NULL. */
struct pivot_frame *pivoter_spare_frame(struct pivoter *pivoter, uint32_t words);
/* Moves that part to `part`, whose candidates have room for it. */
void pivoter_give(struct pivoter *pivoter, struct pivot_frame *frame, struct pivot_frame *part);
