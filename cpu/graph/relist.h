/* A CSR made anew: with direction ignored, turned round, or in another numbering. */
#pragma once

#include "cpu/graph/csr.h"

enum direction { EITHER_WAY, LEAVING, ARRIVING, DIRECTIONS };

/* The peak, result included. Reads only the sizes in `csr`. */
uint64_t relist_bytes(const struct cpu_tuning *tuning, const struct csr *csr,
                      enum direction direction);

/* Adds the result's arrays to `kept`, on failure too. `numbers` has the new number of each vertex,
 * or is NULL to keep them. */
bool relist(struct call *call, struct arrays *kept, const struct csr *csr, const uint32_t *numbers,
            enum direction direction, struct csr *result);
