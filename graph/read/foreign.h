/* Knows the inputs that cannot be read, so that they are refused by name and never taken for edge
 * lists. Each function returns true if it has no objection. */
#pragma once

#include "graph/error.h"
#include "graph/read/lines.h"

/* From the very start of the text. `formats` are those to save it as instead. */
bool refuse_binary(const struct lines *start, const char *formats, struct error *err);

/* For a file that should hold rows of id and `value`. */
bool refuse_json(const struct lines *sample, const char *value, struct error *err);

/* `complete` says that nothing follows `sample`. */
bool refuse_foreign_text(const struct lines *sample, bool complete, struct error *err);
