/* A result as people read it: its facts one to a line, then its lists as aligned tables. It goes by
 * the result's shape, not by the method. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Shows at most `row_limit` of any `rows`, into which it turns the arrays of a job in `result`.
 * Returns false if memory is short. */
bool render_result(FILE *stream, json_t *result, size_t row_limit);
