/* Adds isolated vertices to a graph that has been read. */
#pragma once

#include "graph/more_ids.h"
#include "io/read/read.h"

/* Replaces the graph's ids, which may be NULL if it has no vertices, and renumbers its edges and
 * weights to keep the vertices in the order of their ids. Its labels are left as they were. On
 * failure, free `graph`. */
bool add_vertices(struct read_result *graph, const struct id_choice *newcomers,
                  struct budget *budget, const struct control *control, struct error *err);
