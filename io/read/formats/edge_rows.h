/* Reads the rows of a table as edges, once its layout is known. */
#pragma once

#include "io/read/collect/collection.h"
#include "io/read/layout/layout.h"
#include "io/read/text/head.h"

/* From the head's unused lines to the end of the text. Tells `result` of the rows left out. */
bool read_edge_rows(struct head *head, const struct layout *layout,
                    const struct read_options *options, struct collection *collection,
                    struct read_result *result, struct error *err);
