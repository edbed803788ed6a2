/* The values in a slice of an Arrow table, as ids, weights and numbers. */
#pragma once

#include "io/read/arrow/table.h"

/* Consecutive rows of one column, in Arrow's layout. No value need be aligned. */
struct arrow_cells {
    struct arrow_type type;
    const char *validity; /* NULL if no cell is null, and for ARROW_NULLS. */
    const char *values;
    const char *text;
    struct arrow_range text_range; /* The offsets that `text` holds. */
    const struct arrow_buffer *view_buffers;
    size_t view_buffer_count;
};

/* Its cells hold no views or indexes, and their offsets have been checked. */
struct arrow_slice {
    const struct arrow_column *columns;
    uint64_t first; /* In the table. */
    size_t count;
    struct arrow_cells cells[ARROW_MOST_COLUMNS];
};

/* A number as it is stored, or the text of a string. */
struct arrow_cell {
    const char *bytes; /* NULL for a null. */
    size_t length;
};

static inline bool arrow_is_text(const struct arrow_type *type)
{
    return type->kind == ARROW_STRINGS || type->kind == ARROW_STRING_VIEWS;
}

#define ARROW_LOAD(type, bytes) (*(type *)memcpy(&(type){0}, bytes, sizeof(type)))

/* An unsigned one of 128 bits may wrap. */
static inline __int128 arrow_integer(const struct arrow_type *type, const char *bytes)
{
    bool is_signed = type->is_signed;
    switch (type->bytes) {
    case sizeof(int8_t):
        return is_signed ? ARROW_LOAD(int8_t, bytes) : ARROW_LOAD(uint8_t, bytes);
    case sizeof(int16_t):
        return is_signed ? ARROW_LOAD(int16_t, bytes) : ARROW_LOAD(uint16_t, bytes);
    case sizeof(int32_t):
        return is_signed ? (int64_t)ARROW_LOAD(int32_t, bytes) : ARROW_LOAD(uint32_t, bytes);
    case sizeof(int64_t):
        return is_signed ? (__int128)ARROW_LOAD(int64_t, bytes) : ARROW_LOAD(uint64_t, bytes);
    default:
        return ARROW_LOAD(__int128, bytes);
    }
}

/* A negative one is out of range. */
static inline uint64_t arrow_offset(const struct arrow_cells *cells, size_t row)
{
    const char *bytes = cells->values + row * cells->type.bytes;
    return cells->type.bytes == sizeof(int32_t) ? (uint64_t)ARROW_LOAD(int32_t, bytes)
                                                : ARROW_LOAD(uint64_t, bytes);
}

bool arrow_view_at(const struct arrow_cells *cells, size_t row, struct arrow_cell *cell);

/* False if a string lies outside its buffer, which none in a slice does. */
static inline bool arrow_cell_at(const struct arrow_cells *cells, size_t row,
                                 struct arrow_cell *cell)
{
    *cell = (struct arrow_cell){0};
    if (cells->type.kind == ARROW_NULLS ||
        (cells->validity && !((uint8_t)cells->validity[row / 8] >> row % 8 & 1)))
        return true;
    if (cells->type.kind == ARROW_STRING_VIEWS)
        return arrow_view_at(cells, row, cell);
    if (cells->type.kind != ARROW_STRINGS) {
        *cell = (struct arrow_cell){cells->values + row * cells->type.bytes, cells->type.bytes};
        return true;
    }
    uint64_t start = arrow_offset(cells, row) - cells->text_range.start;
    uint64_t end = arrow_offset(cells, row + 1) - cells->text_range.start;
    if (start > end || end > cells->text_range.bytes)
        return false;
    *cell = (struct arrow_cell){cells->text + start, end - start};
    return true;
}

/* Puts the row and the column before the message. Returns false. */
bool arrow_name_cell(const struct arrow_slice *slice, size_t column, size_t row, struct error *err);

enum { ARROW_DIGITS_BYTES = sizeof "-170141183460469231731687303715884105728" };

/* These are for columns that were chosen for the use, and their errors name the cell. An integer
 * beyond 64 bits is a name, and is spelt in `digits`. A label that is null is an empty name. */
bool arrow_id(const struct arrow_slice *slice, size_t column, size_t row,
              char digits[ARROW_DIGITS_BYTES], struct id *id, struct error *err);
bool arrow_label(const struct arrow_slice *slice, size_t column, size_t row,
                 char digits[ARROW_DIGITS_BYTES], struct id *label, struct error *err);
bool arrow_weight(const struct arrow_slice *slice, size_t column, size_t row, double *weight,
                  struct error *err);
