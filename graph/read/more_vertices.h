/* Adds isolated vertices to a graph that has been read. */
#pragma once

#include "graph/read/read.h"

/* The ids numbered `chosen` in `from`, in rising order. The graph has none of them. */
struct newcomers {
    const struct ids *from;
    const uint32_t *chosen;
    uint32_t count;
};

/* Replaces the graph's ids, which may be NULL if it has no vertices, and renumbers its edges to
 * keep the vertices in the order of their ids. Its labels are left as they were. */
bool add_vertices(struct read_result *graph, const struct newcomers *newcomers,
                  struct budget *budget, const struct control *control, struct error *err);
