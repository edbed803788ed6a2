/* The sums that take one look at each edge or vertex. Each pass is a single step. */
#pragma once

#include "gpu/match/summation/pass.cuh"

/* Those of EDGE_SUMS and VERTEX_SUMS that the query asks for, but for SUM_EDGE_TRIANGLES. */
void local_sums(struct gpu_stream *stream, struct pass *pass);
/* SUM_STARS or SUM_BOOKS, which can be far beyond 128 bits. */
void local_choices(struct gpu_stream *stream, struct pass *pass);

uint64_t local_bytes(const struct graph *graph);
