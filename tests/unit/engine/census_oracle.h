/* The sums of query/census.h from their definitions, with nothing ordered or oriented. */
#pragma once

#include "query/census.h"
#include "tests/unit/engine/dense.h"

/* Fills the sums that `query` asks for; the rest hold no promise. */
void brute_census(const struct dense *graph, struct census_query query,
                  struct count sums[CENSUS_SUMS]);
