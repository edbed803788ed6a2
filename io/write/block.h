/* A run of a file's bytes that one thread makes, apart from all other runs. */
#pragma once

#include "io/write/table.h"

enum table_format {
    /* In the order of output_formats in protocol/extensions.h. */
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_JSONL,
    FORMAT_JSON,
    FORMAT_NPY,
    FORMAT_ARROW,

    FORMAT_EDGE_LIST,  /* TSV for programs: no name is altered. */
    FORMAT_BLANKS,     /* For numbers only. */
    FORMAT_NPY_MATRIX, /* A plain array of two dimensions, for integers only. */
    /* These two are a comma and a member of a result: "rows", or a table's only column. */
    FORMAT_JSON_ROWS,
    FORMAT_JSON_COLUMN,
};

static inline bool format_is_npy(enum table_format format)
{
    return format == FORMAT_NPY || format == FORMAT_NPY_MATRIX;
}

static inline bool format_is_member(enum table_format format)
{
    return format == FORMAT_JSON_ROWS || format == FORMAT_JSON_COLUMN;
}

/* A file that is to be mapped has the data of its .npy at a multiple of this. */
enum { MAPPED_ALIGNMENT = 4096 };

struct block {
    /* Given. A writer takes at least one row, and stops once it has filled `room`. What it writes
     * beyond that is allowed for in both arrays: see block_bytes() in io/write/encoding.h. */
    char *memory, *scratch;
    size_t room;

    const char *bytes; /* In `memory`, or in the chunk that they came from. */
    size_t length;
    uint64_t rows;
    uint64_t fitting_rows; /* About how many such rows would have filled the room. */
    uint64_t escaped;      /* The cells that got an apostrophe. */
};
