/* A result as people read it: its facts one to a line, then its lists as aligned tables. */
#pragma once

#include "protocol/methods.h"

#include <jansson.h>

/* Shows at most `row_limit` of any `rows`, into which it turns any arrays that `method` declares.
 * `method` may be NULL. Returns false if memory is short. */
bool render_result(FILE *stream, const struct method *method, json_t *result, size_t row_limit);
