/* The blocks of an edge list, copied end to end. These wait, and count as transfer_ms. */
#pragma once

#include "gpu/stream.cuh"

void upload_edges(struct gpu_stream *stream, struct edge *device, const struct edge_list *edges);
/* A block that has no upper halves gives zeros. */
void upload_upper_halves(struct gpu_stream *stream, struct edge *device,
                         const struct edge_list *edges);
void upload_weights(struct gpu_stream *stream, double *device, const struct edge_list *edges);
