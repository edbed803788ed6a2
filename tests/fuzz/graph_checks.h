/* What the headers promise of a graph, however it was read. Each check adds what it saw to the
 * trial's digest. */
#pragma once

#include "io/read/read.h"
#include "tests/fuzz/trial.h"

void check_ids(struct trial *trial, const struct ids *ids);
/* These two accept NULL, and otherwise need what they check to be flat. */
void check_labels(struct trial *trial, const struct labels *labels, uint32_t vertices);
void check_weights(struct trial *trial, const struct property *weights);

void check_edges(struct trial *trial, const struct edge_list *edges);

/* All of the above, and that the parts fit together. */
void check_graph(struct trial *trial, const struct read_result *graph);
