/* Makes the arrays of rank.list and sort into a table, which people read more easily. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Replaces any in `result` with `rows`, at most `row_limit` of them. False if memory is short. */
bool arrays_to_rows(json_t *result, size_t row_limit);
