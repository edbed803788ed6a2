/* A line that starts with # or % is a comment unless it is shaped like the table's rows. */
#pragma once

#include "io/read/text/column_names.h"

enum { COLUMNS_TESTED = 16 };

struct row_shape {
    const struct table_kind *kind;
    uint32_t most_fields;
    uint32_t numbers;    /* A bit for each of the first columns that holds them. */
    uint64_t first_line; /* Of the first row without a mark; 0 if there is none. */
    bool has_marked_ids; /* A marked row shares an id with another row. */
};

enum marked_line { MARKED_COMMENT, MARKED_IN_DOUBT, MARKED_ROW };

/* For a comment, as row_begin() gives it. */
enum marked_line judge_comment(const struct row_shape *shape, const struct row *row);

/* For any row that row_begin() has just given. Opens a comment again if it is a row, counts it if
 * it is none, and fails if it could be either. */
bool settle_comment(const struct row_shape *shape, struct row *row, uint64_t *comments,
                    struct error *err);
