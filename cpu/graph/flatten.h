/* A version's adjacency as one CSR, for the steps that divide work by arc. */
#pragma once

#include "cpu/graph/adjacency.h"

/* Puts the length of each list in lengths[0, vertices), and 0 past the version's last. */
bool flatten_lengths(struct call *call, const struct adjacency *adjacency, uint64_t *lengths,
                     uint32_t vertices);
/* `flat` has its offsets, and room for its targets. */
bool flatten_targets(struct call *call, const struct adjacency *adjacency, const struct csr *flat);

/* If the call fails, the result has its sizes but must not be read. */
struct csr flat_copy(struct call *call, struct arrays *arrays, const struct adjacency *adjacency);

/* Likewise, but if nothing has changed it is the base itself, and takes no memory. */
uint64_t flattened_bytes(const struct adjacency *adjacency);
struct csr flattened(struct call *call, struct arrays *scratch, const struct adjacency *adjacency);
