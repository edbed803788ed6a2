/* Everything that is decided about a file of vertex weights before its rows are read. */
#pragma once

#include "graph/read/vertex_layout.h"

/* As find_vertex_layout(). `*ids_alone` tells that the rows have no weights. */
bool find_share_layout(struct lines *lines, const struct ids *ids, struct layout *layout,
                       bool *ids_alone, struct error *err);
