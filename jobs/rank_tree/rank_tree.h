/* What rooting a forest asks and gets, on either engine. All its arrays are the caller's, on the
 * host. */
#pragma once

#include "graph/id_places.h"
#include "graph/shape_fault.h"

/* Direction is ignored. `root`'s tree comes first, and every other is rooted at its vertex of
 * lowest place and follows in that order. Preorder counts from 0 through the whole forest, and
 * visits children by rising place. */
struct tree_job {
    uint32_t root; /* Or NO_NODE. */
    struct id_places places;

    /* Out, by vertex. A root's parent is NO_NODE and its depth 0; a size includes the vertex. */
    uint32_t *parents, *depths, *preorders, *sizes;
    uint32_t trees;
    struct shape_fault fault;
};
