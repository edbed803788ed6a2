/* A directed graph's adjacency with direction ignored, as an index that versions share like their
 * own. It is built once, and from then on each update hands it on. */
#pragma once

#include "cpu/graph/graph.h"
#include "cpu/runtime/index.h"

/* For an undirected graph, these three give its own adjacency and cost nothing. The first two never
 * block, and the last returns NULL if the call has failed. */
const struct adjacency *undirected_index_peek(const struct cpu_graph *graph);
struct index_cost undirected_index_cost(const struct cpu_tuning *tuning,
                                        const struct cpu_graph *graph);
const struct adjacency *undirected_index_get(struct call *call, struct cpu_graph *graph);

/* The bytes that undirected_index_give() adds to the adjacency. */
uint64_t undirected_index_header_bytes(void);
/* Gives the index to a graph that nobody else has seen yet. Takes `lists` over on success only. */
bool undirected_index_give(struct call *call, struct cpu_graph *graph, struct adjacency *lists);
