/* Parses the rest of a text on every core. */
#pragma once

#include "io/read/collect/collection.h"
#include "io/read/text/head.h"

/* Adds the edges of whole rows, and may write over them. Called on several threads at once, with
 * the parts of the text in any order. It must row_check() all that could be too long. */
typedef bool rows_parser(const void *context, struct lines *lines, struct collector *collector,
                         struct error *err);

/* Starts with the head's unused lines. `separator` tells which line ends are inside quotes.
 * Of several errors, the first in the text is given. */
bool parse_body(struct head *head, char separator, rows_parser *parse, const void *context,
                struct collection *collection, struct error *err);
