/* Turns the weights of rows into those of the simple graph's edges. */
#pragma once

#include "io/read/collect/collection.h"

/* Sorts `rows`, which come in the order of the input. Both set the result's `weights` and
 * `both_ways`. */
bool merge_weights(struct keyed_values *rows, enum repeats repeats, struct read_result *result,
                   struct error *err);

/* For a collection whose every edge was weighed. With `both_ways`, a row stands for two arcs. */
bool merge_collected_weights(struct collection *collection, bool both_ways, enum repeats repeats,
                             struct read_result *result, struct error *err);
