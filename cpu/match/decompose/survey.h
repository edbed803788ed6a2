/* What the planner of a decomposition learns from the graph. */
#pragma once

#include "cpu/match/decompose/values.h"

/* NULL if the call has failed. */
const struct statistics *statistics_get(struct call *call, struct graph *graph,
                                        const struct csr *csr);

/* In nanoseconds. */
double search_cost(const struct evaluation *evaluation, const struct workbench *bench,
                   const struct prices *prices);
