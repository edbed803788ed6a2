/* Edge weights are an edge property of doubles. None is null or negative, and their sum is finite.
 */
#pragma once

#include "graph/property.h"

#include <float.h>

/* After property_flatten(): one for each edge of the simple graph. NULL for NULL. */
static inline const double *weights_of(const struct property *weights)
{
    return weights ? (const double *)weights->values : NULL;
}

static inline bool weights_check_sum(const struct property *weights, struct error *err)
{
    return weights->sum <= DBL_MAX ||
           error_set(err, ERR_BAD_INPUT,
                     "the weights add up to more than a 64-bit float holds; scale them down");
}
