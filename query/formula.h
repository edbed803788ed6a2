/* Counts that follow from a summation without any search. */
#pragma once

#include "query/plan.h"

/* The formula for a pattern and the summation that it needs; or NULL, leaving `summation` alone. */
const struct formula *formula_find(const struct pattern *pattern,
                                   struct summation_query *summation);

/* The same for a table of the cliques of up to `max_size` vertices. It cannot be evaluated. */
const struct formula *formula_for_every_clique(uint32_t max_size,
                                               struct summation_query *summation);

/* A number that means the same in another process. NULL has 0. */
uint32_t formula_number(const struct formula *formula);
const struct formula *formula_numbered(uint32_t number);
