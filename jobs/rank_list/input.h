/* The `successors` and `weights` of rank.list, checked and in the types that the engines take.
 * For the read stage. Free the arrays even after a failure. */
#pragma once

#include "jobs/numbers.h"

/* Gives 32-bit items, of which NO_NODE ends a list. */
bool list_read_successors(struct job_context *context, struct number_array *successors);

/* Gives NUMBER_UINT64 or NUMBER_FLOAT64, as struct list_job requires them. */
bool list_read_weights(struct job_context *context, uint32_t nodes, struct number_array *weights);
