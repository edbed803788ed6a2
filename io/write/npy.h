/* NumPy's .npy format, with one structured element for each row, or a plain one for each item of a
 * lone array or cell of a matrix. */
#pragma once

#include "io/write/block.h"

/* Writes at `at`, and returns the new end. */
char *npy_put_head(char *at, const struct table *table, uint64_t rows, bool is_matrix,
                   bool is_mapped);

void npy_put_rows(struct block *block, const struct table *table, const struct chunk *chunk,
                  struct row_range range);
