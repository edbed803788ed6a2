/* A plan as JSON, in the pattern's own names. docs/protocol.md describes the members. */
#pragma once

#include "query/decompose/counted.h"
#include "query/plan.h"

#include <jansson.h>

/* `ids` are the data graph's. A new reference, or NULL if memory is short. */
json_t *explain_plan(const struct match_plan *plan, const struct named_pattern *pattern,
                     const struct ids *ids);

/* Its `vertices` by name, and its `edges` and `arcs` as pairs of positions among those, since names
 * can be long. NULL if memory is short. */
json_t *explain_pattern(const struct named_pattern *pattern);
json_t *explain_decomposition(const struct match_plan *plan,
                              const struct decomposition *decomposition);
