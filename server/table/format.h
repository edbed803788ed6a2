/* The bytes of a table in each format. The functions write at `at` and return the new end. */
#pragma once

#include "server/table/table.h"

enum table_format {
    FORMAT_CSV,
    FORMAT_JSONL,
    FORMAT_NPY,
    /* These two are a comma and a member of a result: "rows", or a table's only column. */
    FORMAT_JSON_ROWS,
    FORMAT_JSON_COLUMN,
};

/* The most that any one of the functions below writes. */
size_t format_bound(const struct table *table);

/* Only .npy states `rows`. The head's length does not depend on it, so it can be written again. */
char *format_head(char *at, enum table_format format, const struct table *table, uint64_t rows);
char *format_row(char *at, enum table_format format, const struct table *table, uint64_t row,
                 bool is_first);
char *format_tail(char *at, enum table_format format);
