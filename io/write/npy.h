/* NumPy's .npy format, with one structured element for each row, or a plain one for each item of a
 * lone array or cell of a matrix. As in io/write/format.h, the functions write at `at` and
 * return the new end. */
#pragma once

#include "io/write/table.h"

char *npy_put_head(char *at, const struct table *table, uint64_t rows, bool is_matrix);
char *npy_put_cell(char *at, const struct table *table, enum column_type type, union cell cell);

/* For a table of arrays, whose rows go many at a time. */
size_t npy_array_row_bytes(const struct array_set *set);
char *npy_put_array_rows(char *at, const struct array_set *set, struct row_range range);
