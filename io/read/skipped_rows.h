/* The rows of a table that were passed over. */
#pragma once

#include "runtime/error.h"

enum { SKIPPED_ROWS_KEPT = 5 };

/* Starts zeroed. */
struct skipped_rows {
    uint64_t count;
    struct error first[SKIPPED_ROWS_KEPT]; /* In the order of their lines. */
};

size_t skipped_rows_kept(const struct skipped_rows *skipped);

/* Rows may come in any order. Each error has its line. */
void skipped_rows_add(struct skipped_rows *skipped, const struct error *row);
void skipped_rows_merge(struct skipped_rows *into, const struct skipped_rows *from);

/* The message of an error_at_line(), without its line. */
const char *skipped_row_reason(const struct error *row);
