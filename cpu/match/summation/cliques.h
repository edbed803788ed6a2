/* Cliques, counted on a bit matrix of each vertex's oriented neighbourhood. */
#pragma once

#include "cpu/match/summation/stage.h"

/* Reads only the sizes in `dag`, which may be bounds. */
uint64_t cliques_bytes(const struct cpu_tuning *tuning, const struct csr *dag,
                       struct summation_query query, uint64_t spare_bytes);
/* Returns the table that it will add to, if every size is wanted. Otherwise the size is at most
 * MAX_PATTERN_VERTICES. Does nothing once the call has failed. */
struct leaf_table *cliques_start(struct call *call, struct arrays *arrays,
                                 const struct summation_input *input, struct stage *stage);

/* These take the stage's context, while no worker runs. Giving is false if there is nothing to
 * spare under any root just now, and taking needs an idle worker. */
bool cliques_give_branch(void *context, uint32_t branch[BRANCH_WORDS]);
void cliques_take_branch(void *context, const uint32_t branch[BRANCH_WORDS]);
