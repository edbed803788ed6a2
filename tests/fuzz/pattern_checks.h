#pragma once

#include "query/pattern.h"

/* What pattern.h promises, of a pattern from text or from a graph. */
void check_pattern(const struct named_pattern *pattern);
