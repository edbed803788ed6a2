/* Building a named pattern a piece at a time, from a zeroed one. */
#pragma once

#include "query/pattern.h"

/* Adds a vertex without label or pin. Takes ownership of `name`, even on failure; NULL means that
 * the host had no memory for it. */
bool pattern_add_vertex(struct named_pattern *pattern, char *name, struct error *err);

/* Joins two different vertices, by an edge or by an arc. An arc outranks an edge. */
void pattern_join(struct pattern *pattern, int source, int target, bool arc);
