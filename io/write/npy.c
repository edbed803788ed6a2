#include "io/write/npy.h"

#include "runtime/arithmetic.h"
#include "runtime/utf8.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    INTEGER_CHARACTERS = 20,
    MAGIC_BYTES = 8, /* With the version. The header's length follows, in 2 bytes or in 4. */
    ALIGNMENT = 64,
};

/* Moves `*text`, which is valid UTF-8, past one character. */
static uint32_t take_character(const char **text, const char *end)
{
    size_t size = utf8_character_length(*text, (size_t)(end - *text));
    uint32_t code = (unsigned char)*(*text)++ & (size == 1 ? 0x7f : 0x7f >> size);
    while (size-- > 1)
        code = code << 6 | (*(*text)++ & 0x3f);
    return code;
}

static void put_utf32(char *at, struct id id, size_t width)
{
    char digits[INTEGER_TEXT_BYTES], *end = at + width * sizeof(uint32_t);
    id = id_as_name(id, digits);
    for (const char *text = id.name; text < id.name + id.length;) {
        uint32_t code =
            *text & 0x80 ? take_character(&text, id.name + id.length) : (uint32_t)*text++;
        at = mempcpy(at, &code, sizeof code);
    }
    memset(at, 0, (size_t)(end - at));
}

/* In characters; 0 for a column of numbers. */
static size_t text_width(const struct table *table, const struct column *column)
{
    return column_is_text(table, column) ? column_longest_text(table, column) : 0;
}

/* For a column that is not text. Only plain arrays keep a narrow type. */
static enum number_type written_type(const struct table *table, const struct column *column)
{
    if (table->arrays)
        return column->type;
    if (number_is_real(column->type))
        return NUMBER_FLOAT64;
    return column->coding != CODING_NONE || number_is_signed(column->type) ? NUMBER_INT64
                                                                           : NUMBER_UINT64;
}

static size_t field_bytes(const struct table *table, const struct column *column)
{
    size_t width = text_width(table, column);
    return width ? width * sizeof(uint32_t) : number_bytes(written_type(table, column));
}

static size_t row_bytes(const struct table *table)
{
    size_t bytes = 0;
    for (size_t i = 0; i < table->column_count; i++)
        bytes += field_bytes(table, &table->columns[i]);
    return bytes;
}

/* Where `size` is a constant, each copy is one instruction. */
static inline void spread(char *to, size_t stride, const char *values, size_t size,
                          struct row_range range)
{
    for (uint64_t i = 0; i < range.count; i++)
        memcpy(to + i * stride, values + (range.first + i) * size, size);
}

/* Writes one column's field in rows that are `stride` bytes apart. */
static void put_column(char *at, size_t stride, const struct table *table,
                       const struct chunk *chunk, size_t i, struct row_range range)
{
    const struct column *column = &table->columns[i];
    const void *values = chunk->columns[i].values;
    size_t width = text_width(table, column);
    if (width) {
        struct id ids[DECODED_CELLS];
        for (uint64_t done = 0; done < range.count; done += DECODED_CELLS) {
            struct row_range some = {range.first + done,
                                     smaller(range.count - done, DECODED_CELLS)};
            column_decode(table, chunk, i, some, ids);
            for (uint64_t row = 0; row < some.count; row++, at += stride)
                put_utf32(at, ids[row], width);
        }
    } else if (column->coding != CODING_NONE) {
        column_decode_integers(table, chunk, i, range, at, stride);
    } else if (!values || written_type(table, column) != column->type) {
        for (uint64_t row = 0; row < range.count; row++, at += stride) {
            union number number = chunk_number(chunk, i, column->type, range.first + row);
            memcpy(at, &number, sizeof number);
        }
    } else if (number_bytes(column->type) == sizeof(uint32_t)) {
        spread(at, stride, values, sizeof(uint32_t), range);
    } else {
        spread(at, stride, values, sizeof(uint64_t), range);
    }
}

void npy_put_rows(struct block *block, const struct table *table, const struct chunk *chunk,
                  struct row_range range)
{
    size_t stride = row_bytes(table);
    block->fitting_rows = divide_up(block->room, larger(stride, 1));
    block->rows = range.count = smaller(range.count, block->fitting_rows);
    block->length = range.count * stride;
    if (table->arrays && table->column_count == 1) {
        block->bytes = (const char *)chunk->columns->values + range.first * stride;
        return;
    }
    char *field = block->memory;
    for (size_t i = 0; i < table->column_count; i++) {
        put_column(field, stride, table, chunk, i, range);
        field += field_bytes(table, &table->columns[i]);
    }
}

/* The header is a Python literal, in ASCII. */
static char *put_python_string(char *at, const char *text)
{
    *at++ = '\'';
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t code = take_character(&text, end);
        if (code >= ' ' && code <= '~' && code != '\'' && code != '\\')
            *at++ = (char)code;
        else
            at += sprintf(at, code > 0xffff ? "\\U%08" PRIx32 : "\\u%04" PRIx32, code);
    }
    *at++ = '\'';
    return at;
}

static char *put_type(char *at, const struct table *table, const struct column *column)
{
    static const char *const names[] = {
        [NUMBER_INT32] = "<i4", [NUMBER_UINT32] = "<u4", [NUMBER_FLOAT32] = "<f4",
        [NUMBER_INT64] = "<i8", [NUMBER_UINT64] = "<u8", [NUMBER_FLOAT64] = "<f8"};
    size_t width = text_width(table, column);
    return width ? at + sprintf(at, "'<U%zu'", width)
                 : put_python_string(at, names[written_type(table, column)]);
}

static char *put_element_type(char *at, const struct table *table)
{
    if (table->arrays && table->column_count == 1)
        return put_type(at, table, table->columns);
    *at++ = '[';
    for (size_t i = 0; i < table->column_count; i++) {
        at = stpcpy(put_python_string(stpcpy(at, "("), table->columns[i].name), ", ");
        at = stpcpy(put_type(at, table, &table->columns[i]), "), ");
    }
    *at++ = ']';
    return at;
}

/* Version 1.0, which every reader knows, unless the header is too long for it. */
char *npy_put_head(char *at, const struct table *table, uint64_t rows, bool is_matrix,
                   bool is_mapped)
{
    size_t alignment = is_mapped ? MAPPED_ALIGNMENT : ALIGNMENT;
    char *draft = at + MAGIC_BYTES + sizeof(uint32_t), *end = stpcpy(draft, "{'descr': ");
    end = is_matrix ? put_python_string(end, "<i8") : put_element_type(end, table);
    end = stpcpy(end, ", 'fortran_order': False, 'shape': (");
    int digits = sprintf(end, "%" PRIu64, rows);
    end += digits;
    end += is_matrix ? sprintf(end, ", %zu", table->column_count) : sprintf(end, ",");
    end += sprintf(end, "), }%*s", INTEGER_CHARACTERS - digits, "");

    size_t drafted = (size_t)(end - draft);
    bool is_long = drafted + alignment > UINT16_MAX;
    size_t length_bytes = is_long ? sizeof(uint32_t) : sizeof(uint16_t);
    char *header = memmove(at + MAGIC_BYTES + length_bytes, draft, drafted);
    for (end = header + drafted; (size_t)(end - at + 1) % alignment;)
        *end++ = ' ';
    *end++ = '\n';
    uint32_t length = (uint32_t)(end - header); /* Little-endian, as the cells are. */
    memcpy(mempcpy(at, is_long ? "\x93NUMPY\x02" : "\x93NUMPY\x01", MAGIC_BYTES), &length,
           length_bytes);
    return end;
}
