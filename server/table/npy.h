/* NumPy's .npy format, with one structured element for each row. As in server/table/format.h, the
 * functions write at `at` and return the new end. */
#pragma once

#include "server/table/table.h"

char *npy_put_head(char *at, const struct table *table, uint64_t rows);
char *npy_put_cell(char *at, const struct table *table, enum column_type type, union cell cell);
