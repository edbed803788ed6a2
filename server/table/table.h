/* A job's rows, apart from any format. */
#pragma once

#include "graph/ids.h"

enum { MAX_COLUMNS = 64 };

enum column_type { COLUMN_VERTEX, COLUMN_COUNT, COLUMN_REAL };

struct column {
    const char *name; /* Any UTF-8. */
    enum column_type type;
};

union cell {
    uint32_t vertex;
    uint64_t count;
    double real; /* Finite. */
};

struct row_range {
    uint64_t first, count;
};

struct table {
    const struct column *columns;
    size_t column_count;
    const struct ids *ids;
    uint64_t rows;
    void (*get_row)(const void *source, uint64_t row, union cell *cells);
    const void *source;
};
