/* The types of a table's columns. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define MAX_ITEMS 0x7fffffffU /* In a column that a client sends. */

enum number_type {
    NUMBER_INT32,
    NUMBER_UINT32,
    NUMBER_FLOAT32,
    NUMBER_INT64,
    NUMBER_UINT64,
    NUMBER_FLOAT64,
};

static inline size_t number_bytes(enum number_type type)
{
    return type >= NUMBER_INT64 ? 8 : 4;
}

static inline bool number_is_real(enum number_type type)
{
    return type == NUMBER_FLOAT32 || type == NUMBER_FLOAT64;
}

static inline bool number_is_signed(enum number_type type)
{
    return type == NUMBER_INT32 || type == NUMBER_INT64;
}

/* What a column's numbers stand for. Users never see these codes, which are NUMBER_UINT32. */
enum column_coding {
    CODING_NONE,
    CODING_IDS,
    CODING_LABELS,
    /* These two number the table's own cells. */
    CODING_TEXTS,
    CODING_COUNTS, /* Of any size. As with ids, all are text if any is beyond 2^63 - 1. */
};

struct column {
    const char *name; /* Any UTF-8. */
    enum number_type type;
    enum column_coding coding;
    bool is_nullable;
    bool type_varies; /* In a declaration: the request decides the type. */
    const char *description;
};
