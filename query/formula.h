/* Counts that follow from a census without any search. */
#pragma once

#include "query/plan.h"

/* The formula for a pattern and the census that it needs; or NULL, leaving `census` alone. */
const struct formula *formula_find(const struct pattern *pattern, struct census_query *census);

/* The same for a table of the cliques of up to `max_size` vertices. It cannot be evaluated. */
const struct formula *formula_for_every_clique(uint32_t max_size, struct census_query *census);

/* A number that means the same in another process. NULL has 0. */
uint32_t formula_number(const struct formula *formula);
const struct formula *formula_numbered(uint32_t number);
