/* Counts that follow from a census without any search. */
#pragma once

#include "graph/match/plan.h"

/* The formula for a pattern and the census that it needs; or NULL, leaving `census` alone. */
const struct formula *formula_find(const struct pattern *pattern, struct census_query *census);
