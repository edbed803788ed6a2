/* Turns the weights of rows into those of the simple graph's edges. */
#pragma once

#include "gpu/graph/graph.cuh"

extern "C" {
#include "graph/rows.h"
}

/* `raw` is the copy of `list` on the card, with vertex numbers. Sets the results in `work` that are
 * about weights. */
void merge_row_weights(struct gpu_stream *stream, struct raw_edges raw,
                       const struct edge_list *list, struct row_work *work);
uint64_t merging_bytes(const struct tuning *tuning, uint64_t rows, const struct row_work *work);
