/* A job's rows, apart from any format. */
#pragma once

#include "graph/ids.h"

#include <string.h>

enum { MAX_COLUMNS = 64 };

enum column_type {
    COLUMN_VERTEX,
    COLUMN_OPTIONAL_VERTEX,
    COLUMN_LABEL,
    COLUMN_COUNT,
    COLUMN_INTEGER,
    COLUMN_REAL
};

struct table_column {
    const char *name; /* Any UTF-8. */
    enum column_type type;
};

union cell {
    uint32_t vertex;
    struct {
        uint32_t vertex; /* Even if it is null, for .npy has no such value. */
        bool is_null;
    } optional;
    const char *label; /* NULL for none. */
    uint64_t count;
    int64_t integer;
    double real;
};

struct row_range {
    uint64_t first, count;
};

struct table {
    const struct table_column *columns;
    size_t column_count;
    const struct ids *ids; /* May be NULL if no column has vertices. */
    size_t longest_label;  /* In bytes. */
    const char *heading; /* May be NULL. In a text output, it replaces the names of the columns. */
    uint64_t rows;
    void (*get_row)(const void *source, uint64_t row, union cell *cells);
    const void *source;
    const struct array_set
        *arrays; /* If the rows are a view of these, .npy takes them as they are. */
};

static inline struct id text_as_name(const char *text)
{
    return (struct id){.name = text, .length = strlen(text)};
}
