/* What any number of batches do to a graph's edges is what one batch could do. Here a row is an arc
 * with its weight, or with a null if it is deleted, and an undirected edge has a row for each
 * direction. */
#pragma once

#include "graph/image.h"
#include "graph/keyed_values.h"
#include "graph/property.h"

/* Takes rows in the order of their batches. Leaves them sorted, with for each arc a deletion if it
 * had any, and then the first insertion after its last deletion. */
bool net_changes_settle(struct keyed_values *rows, struct error *err);

/* In place. The image has offsets for `vertices`, and room before its neighbours for `spare_arcs`,
 * which is at least the number of insertions. */
bool net_changes_apply_to_lists(const struct keyed_values *rows, struct graph_image *image,
                                uint32_t vertices, uint64_t spare_arcs, struct error *err);

/* In place too, for weights that are as get_weights() made them. Spoils the rows. */
bool net_changes_apply_to_weights(struct keyed_values *rows, struct property *weights,
                                  struct error *err);
