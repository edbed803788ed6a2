/* Tables as CSV, TSV and JSON. Two of these write at `at` and return the new end. */
#pragma once

#include "io/write/block.h"

/* Adds to `*escaped`, as for struct block. */
char *text_put_head(char *at, enum table_format format, const struct table *table,
                    uint64_t *escaped);
void text_put_rows(struct block *block, enum table_format format, const struct table *table,
                   const struct chunk *chunk, struct row_range range, bool is_first);
char *text_put_tail(char *at, enum table_format format);
