#pragma once

#include "query/pattern.h"

/* Plans its count on a small skewed graph. Its labels must be numbered below three. */
void check_decomposition(const struct pattern *pattern, int root);
