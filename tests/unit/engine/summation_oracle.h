/* The sums of query/summation.h from their definitions, with nothing ordered or oriented. */
#pragma once

#include "query/summation.h"
#include "tests/unit/engine/dense.h"

/* Fills the sums that `query` asks for; the rest hold no promise. */
void brute_summation(const struct dense *graph, struct summation_query query,
                     struct count sums[FORMULA_SUMS]);
