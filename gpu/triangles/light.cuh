/* The edges between two light vertices, which have too few triangles to pay for a bitmap. */
#pragma once

#include "gpu/triangles/intersect.cuh"

/* May add a list to `kept`, with 8 bytes for each such edge: the room of the visit that it does not
 * make. */
struct edge_batch light_edges_of(struct gpu_stream *stream, const struct dag *dag,
                                 struct arrays *kept);
