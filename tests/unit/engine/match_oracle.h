/* Matching by brute force over injective maps, straight from the protocol's definitions. It knows
 * nothing of plans: vertices are tried in the pattern's own order, and no symmetry is broken. */
#pragma once

#include "query/pattern.h"
#include "tests/unit/engine/dense.h"

/* `labels` has one for each of the graph's vertices, and may be NULL if the pattern has none. */
bool is_embedding(const struct pattern *pattern, const struct dense *graph, const uint32_t *labels,
                  const uint32_t *map);
uint64_t brute_subgraphs(const struct pattern *pattern, const struct dense *graph,
                         const uint32_t *labels);

/* The maps that keep edges, arcs, labels and pins. */
uint64_t brute_isomorphisms(const struct pattern *from, const struct pattern *to);

/* A hash of the copy of the pattern that `map` draws on the graph. Two maps draw the same copy
 * exactly if they differ by a symmetry. */
uint64_t subgraph_hash(const struct pattern *pattern, const uint32_t *map);
