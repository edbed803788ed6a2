/* What list ranking asks and gets, on either engine. All its arrays are the caller's, on the host.
 */
#pragma once

#include "graph/shape_fault.h"

enum list_weights { WEIGHTS_NONE, WEIGHTS_INTEGER, WEIGHTS_REAL };

/* A node's rank is the sum of the weights of the nodes before it in its list; so 0 at a head. */
struct list_job {
    /* NO_NODE ends a list. If the job has a graph, that is directed and there are no weights. */
    const uint32_t *successors;
    uint32_t count; /* Of nodes, either way. */

    /* uint64_t or double. None is negative, and their total is below 2^63, or finite. */
    enum list_weights weight_type;
    const void *weights;

    void *ranks;     /* Out: uint32_t without weights, and otherwise of their type. */
    uint32_t *heads; /* Out, for a graph; NULL otherwise. */
    uint32_t lists;  /* Out. */
    struct shape_fault fault;
};
