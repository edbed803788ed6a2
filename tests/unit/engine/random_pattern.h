/* Seeded random patterns with labels, arcs, pins and several components. */
#pragma once

#include "tests/unit/engine/subject.h"

enum feature { LABELS = 1, ARCS = 2, PINS = 4, INDUCED = 8, FEATURE_SETS = 16 };

enum { MOST_RANDOM_VERTICES = 7 };

/* Copies part of the graph and forgets some of it, so that there is at least one match. */
struct pattern random_pattern(const struct subject *subject, int vertices, int features,
                              uint64_t *state);

/* Likewise, but connected, with few more edges than a tree, and of any size that the graph has room
 * for. With LABELS, nearly every vertex has one. */
struct pattern random_sparse_pattern(const struct subject *subject, int vertices, int features,
                                     uint64_t *state);
