/* Turns the weights of rows into those of the simple graph's edges. */
#pragma once

#include "io/read/keyed_weights.h"
#include "io/read/read.h"

/* For edges whose vertices and direction are settled. */
struct keying keying_of_edges(const struct edge_list *edges);

/* Sorts `rows`, which come in the order of the input. These two return NULL on failure. */
struct weights *merge_weights(struct keyed_weights *rows, enum repeats repeats, struct error *err);

/* For a collection whose every edge was weighed. With `both_ways`, a row stands for two arcs. */
struct weights *merge_collected_weights(struct collection *collection, bool both_ways,
                                        enum repeats repeats, struct error *err);

/* `both_ways` of struct read_result, for weights that these made. Accepts NULL. */
enum choice weights_both_ways(struct weights *weights);
