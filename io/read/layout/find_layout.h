/* Decides the layout of a table from its first rows. */
#pragma once

#include "io/read/layout/layout.h"

/* Also moves the head past the titles and the header. `kind` must outlive the layout.
 * `found` is the separator if the caller has found it, and otherwise 0. */
bool find_layout(struct head *head, const struct table_kind *kind, char found,
                 struct layout *layout, struct error *err);

/* Chooses the columns of a table that is not text, by their names alone. */
bool find_named_layout(const struct row *header, const struct table_kind *kind,
                       struct layout *layout, struct error *err);
