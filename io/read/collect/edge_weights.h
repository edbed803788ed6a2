/* Turns the weights of rows into those of the simple graph's edges. */
#pragma once

#include "io/read/collect/collection.h"

/* Sets the result's `weights`, which retain `by_edge`, and its `both_ways`. So do the other two. */
bool set_weights(struct read_result *result, struct overlay *by_edge, long double total,
                 enum choice both_ways, struct budget *budget, struct error *err);

/* Sorts `rows`, which come in the order of the input. */
bool merge_weights(struct keyed_values *rows, enum repeats repeats, struct read_result *result,
                   struct error *err);

/* For a collection whose every edge was weighed. With `both_ways`, a row stands for two arcs. */
bool merge_collected_weights(struct collection *collection, bool both_ways, enum repeats repeats,
                             struct read_result *result, struct error *err);
