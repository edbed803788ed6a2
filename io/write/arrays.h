/* Results that are plain arrays of numbers, and tables that show them. */
#pragma once

#include "io/write/table.h"
#include "runtime/column.h"

enum { MAX_ARRAYS = 2 };

struct array {
    const char *name;   /* In a reply: "keys". */
    const char *column; /* In an output: "key". */
    enum number_type type;
    const void *items;
};

/* Arrays of one length. */
struct array_set {
    struct array arrays[MAX_ARRAYS];
    size_t count;
    uint64_t length;
    const char *position_column; /* Numbers the rows of a text output; may be NULL. */
};

struct array_view {
    struct table table;
    struct table_column columns[MAX_ARRAYS + 1];
};

/* These fill in `view`, which borrows `set`, and return its table. */
const struct table *arrays_view_all(struct array_view *view, const struct array_set *set);
const struct table *arrays_view_one(struct array_view *view, const struct array_set *set,
                                    size_t index);

/* Which member of a cell holds an item of this type. */
static inline enum column_type item_column_type(enum number_type type)
{
    if (type == NUMBER_FLOAT32 || type == NUMBER_FLOAT64)
        return COLUMN_REAL;
    return type == NUMBER_INT32 || type == NUMBER_INT64 ? COLUMN_INTEGER : COLUMN_COUNT;
}

static inline union cell item_cell(enum number_type type, const void *items, uint64_t index)
{
    switch (type) {
    case NUMBER_INT32:
        return (union cell){.integer = ((const int32_t *)items)[index]};
    case NUMBER_UINT32:
        return (union cell){.count = ((const uint32_t *)items)[index]};
    case NUMBER_FLOAT32:
        return (union cell){.real = ((const float *)items)[index]};
    case NUMBER_INT64:
        return (union cell){.integer = ((const int64_t *)items)[index]};
    case NUMBER_UINT64:
        return (union cell){.count = ((const uint64_t *)items)[index]};
    case NUMBER_FLOAT64:
        break;
    }
    return (union cell){.real = ((const double *)items)[index]};
}
