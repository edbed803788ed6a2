/* Everything that is decided about a file of vertex weights before its rows are read. */
#pragma once

#include "io/read/layout.h"

/* As find_layout(). `*ids_alone` tells that the rows have no weights. */
bool find_share_layout(struct head *head, const struct table_kind *kind, struct layout *layout,
                       bool *ids_alone, struct error *err);
