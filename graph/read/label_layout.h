/* Everything that is decided about a file of labels before its rows are read. No parameter can
 * correct a guess here, so the graph's ids serve as evidence: a row that names a vertex is data. */
#pragma once

#include "graph/ids.h"
#include "graph/read/layout.h"

enum { ID_COLUMN, LABEL_COLUMN };

/* Sets the separator, the header, the columns and the width, and moves `lines` past the titles and
 * the header. */
bool find_label_layout(struct lines *lines, const struct ids *ids, struct layout *layout,
                       struct error *err);

/* Whether the field, as it is written, is the id of a vertex. */
bool names_vertex(const struct ids *ids, struct field field);
