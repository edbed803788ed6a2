/* From integer ids to vertex numbers, which are their places in rising order. */
#pragma once

#include "gpu/stream.cuh"

extern "C" {
#include "graph/rows.h"
}

/* `rows` is the copy of `list` on the card. Replaces its ids, sets `work->ids`, and returns the
 * number of vertices. */
uint32_t number_ends(struct gpu_stream *stream, struct edge *rows, const struct edge_list *list,
                     struct row_work *work);
uint64_t numbering_bytes(const struct tuning *tuning, uint64_t rows, const struct row_work *work);
