/* NumPy's .npy format, with one structured element for each row, or a plain one for each item of a
 * lone array or cell of a matrix. As in io/write/format.h, the functions write at `at` and
 * return the new end. */
#pragma once

#include "io/write/table.h"

char *npy_put_head(char *at, const struct table *table, uint64_t rows, bool is_matrix);

size_t npy_row_bytes(const struct table *table);
/* `range` counts from the chunk's first row. */
char *npy_put_rows(char *at, const struct table *table, const struct chunk *chunk,
                   struct row_range range);
