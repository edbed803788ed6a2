/* A directed graph's lists with direction ignored, or turned round. */
#pragma once

#include "cpu/graph/adjacency.h"

/* The peaks, results included. */
uint64_t undirected_bytes(const struct cpu_tuning *tuning, const struct adjacency *directed);
uint64_t reversed_bytes(const struct cpu_tuning *tuning, const struct adjacency *directed);

/* Both add the result's arrays to `kept`, on failure too. */
bool undirected_lists(struct call *call, struct arrays *kept, const struct adjacency *directed,
                      struct adjacency *undirected);
bool reversed_lists(struct call *call, struct arrays *kept, const struct adjacency *directed,
                    struct adjacency *reversed);
