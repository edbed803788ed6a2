/* A probability distribution over a graph's vertices. */
#pragma once

#include <stdint.h>

/* Distinct vertices, and probabilities that add up to 1. */
struct distribution {
    uint32_t count;
    const uint32_t *vertices;
    const double *probabilities;
};
