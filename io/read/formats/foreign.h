/* Knows the inputs that cannot be read, so that they are refused by name and never taken for edge
 * lists. Each function returns true if it has no objection. */
#pragma once

#include "io/read/text/lines.h"
#include "runtime/error.h"

/* From the very start of the text. `formats` are those to save it as instead. */
bool refuse_binary(const struct lines *start, const char *formats, bool takes_encoding,
                   struct error *err);

/* For a file that should hold rows of id and `value`. */
bool refuse_json(const struct lines *sample, const char *value, struct error *err);

/* From the very start of the text: an edge list whose two columns use the same ids for different
 * vertices. */
bool refuse_bipartite(const struct lines *start, struct error *err);

/* For a text that no format has claimed, and that would be read as a table. */
bool refuse_foreign_text(const struct lines *sample, struct error *err);

/* For a text that is METIS as far as it goes. */
bool refuse_metis_or_edge_list(const struct lines *sample, struct error *err);

/* Whether every row starts with its vertex and a colon, as in "1: 2 3". */
bool is_headed_adjacency_list(struct lines lines);
