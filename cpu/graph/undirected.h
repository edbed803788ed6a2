/* A directed graph's lists with direction ignored. */
#pragma once

#include "cpu/graph/adjacency.h"

/* The peak, result included. */
uint64_t undirected_bytes(const struct cpu_tuning *tuning, const struct adjacency *directed);

/* Adds the result's arrays to `kept`, on failure too. */
bool undirected_lists(struct call *call, struct arrays *kept, const struct adjacency *directed,
                      struct adjacency *undirected);
