/* Orders a collection's small integers by sorting them, at a cost that does not depend on how large
 * they are. That suits a few edges from a large graph. */
#pragma once

#include "io/read/collect/collection.h"

/* The sort is on one thread, cannot be cancelled, and takes 40 bytes an edge. */
enum { MOST_SORTED_EDGES = 1 << 18 };

/* Replaces each token that is an integer id by its position among the `*count` distinct ones. Gives
 * those in order, in counted memory; or NULL, having changed nothing. */
uint32_t *number_by_sorting(struct collection *collection, uint32_t *count, struct error *err);
