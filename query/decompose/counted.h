/* What is asked of a decomposition. */
#pragma once

#include "query/pattern.h"

enum { TERM_VERTICES = 12, NO_SUCH_VERTEX = -1, MAX_TOTALS = 1024 };

/* Its subgraphs are counted in the whole graph; or, with a root, at each vertex, as those in which
 * the root can stand there. */
struct counted_pattern {
    struct pattern pattern; /* Of up to TERM_VERTICES. */
    int root;               /* Or NO_SUCH_VERTEX. */
};

struct decomposition;
