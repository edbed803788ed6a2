/* What statistics programs and spreadsheets write in the place of an id. */
#pragma once

#include "io/read/layout.h"

/* As R writes NA: bare, where every name is in quotes. */
bool cell_is_missing(const struct layout *layout, struct field cell);

/* What keeps a cell that is not empty from being an id, as the end of a sentence about it, or NULL.
 */
const char *cell_fault(const struct layout *layout, struct field cell);
