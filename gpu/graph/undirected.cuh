/* A graph with direction ignored. */
#pragma once

#include "gpu/graph/graph.cuh"

/* A new CSR, in which vertex v has the number place_of[v] unless that is NULL. Adds its arrays to
 * `kept`. */
struct csr undirected_build(struct gpu_stream *stream, const struct adjacency &graph,
                            const uint32_t *place_of, struct arrays *kept);
uint64_t undirected_build_bytes(const struct tuning *tuning, const struct graph *graph);

/* The graph's own version if it is undirected, and otherwise an index that each update hands on.
 * The first gives NULL if that has not been built, and the second on failure. */
struct gpu_version *undirected_peek(const struct graph *graph);
struct gpu_version *undirected_get(struct gpu_stream *stream, struct graph *graph);
uint64_t undirected_get_bytes(const struct tuning *tuning, const struct graph *graph);

/* Makes `version` the index of a new directed graph, or frees it and fails. */
bool undirected_adopt(struct gpu_stream *stream, struct graph *graph, struct gpu_version *version);
