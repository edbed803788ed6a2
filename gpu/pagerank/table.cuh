/* PageRank's input and output: distributions spread over the vertices, and scores sorted into rows.
 * Arrays on the card are by `number_of`, or by the graph's own numbers if that is NULL. */
#pragma once

#include "gpu/memory/arrays.cuh"

extern "C" {
#include "jobs/pagerank/pagerank.h"
}

/* Adds a probability for each vertex to `arrays`, or returns NULL for the default. */
double *dense_probabilities(struct gpu_stream *stream, struct arrays *arrays, uint32_t vertices,
                            const uint32_t *number_of, struct distribution given);

uint64_t select_rows_bytes(const struct tuning *tuning, uint64_t vertices, bool is_double);
/* `vertex_at_place` may be NULL; see gpu/graph/places.cuh. */
void select_rows(struct gpu_stream *stream, uint32_t vertices, const uint32_t *number_of,
                 const uint32_t *vertex_at_place, const void *scores, bool is_double,
                 struct chunk *rows);
