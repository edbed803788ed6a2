/* The first phase of the two-phase strategy: edges sorted into bins by their best method. */
#pragma once

#include "gpu/triangles/intersect.cuh"

/* Bin b is for 2^b lanes an edge. */
enum { BINS = 6 };

uint64_t bins_bytes(uint64_t edges, bool in_order);

/* Edges with an empty list go in no bin. The batches' edge lists are added to `arrays`. They
 * differ from one call to the next unless `in_order`, which takes a sort. */
void bins_fill(struct gpu_stream *stream, const struct dag *dag, bool in_order,
               struct arrays *arrays, struct edge_batch batches[BINS]);
