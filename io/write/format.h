/* The bytes of a table in each format. The functions write at `at` and return the new end. */
#pragma once

#include "io/write/table.h"

enum table_format {
    FORMAT_CSV,
    FORMAT_JSONL,
    FORMAT_NPY,
    FORMAT_TSV,        /* For programs: no name is altered. */
    FORMAT_BLANKS,     /* For numbers only. */
    FORMAT_NPY_MATRIX, /* A plain array of two dimensions, for integers only. */
    /* These two are a comma and a member of a result: "rows", or a table's only column. */
    FORMAT_JSON_ROWS,
    FORMAT_JSON_COLUMN,
};

/* For a value of `output_format`. */
enum table_format format_named(const char *name);
bool format_is_npy(enum table_format format);
bool format_is_member(enum table_format format);

/* The most that any one of the functions below writes. */
size_t format_bound(const struct table *table);

/* Only .npy states `rows`. The head's length does not depend on it, so it can be written again.
 * These two add to `*escaped` the cells of CSV that they give an apostrophe. */
char *format_head(char *at, enum table_format format, const struct table *table, uint64_t rows,
                  uint64_t *escaped);
/* Not for .npy: see io/write/npy.h. `index` counts from the chunk's first row. */
char *format_row(char *at, enum table_format format, const struct table *table,
                 const struct chunk *chunk, uint64_t index, bool is_first, uint64_t *escaped);
char *format_tail(char *at, enum table_format format);
