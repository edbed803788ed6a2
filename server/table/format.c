#include "server/table/format.h"

#include "graph/utf8.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NUMBER_BYTES = 32,
    INTEGER_DIGITS = 20,
    COLUMN_OVERHEAD_BYTES = 128, /* Its name, its punctuation, and a number. */
    WORST_ESCAPE_BYTES = 6,
    NPY_PREAMBLE_BYTES = 10,
    NPY_ALIGNMENT = 64,
};

size_t format_bound(const struct table *table)
{
    size_t column = COLUMN_OVERHEAD_BYTES + WORST_ESCAPE_BYTES * ids_longest_name(table->ids);
    return (table->column_count + 2) * column;
}

static char *put_unsigned(char *at, uint64_t value)
{
    char digits[INTEGER_DIGITS], *end = digits + sizeof digits, *first = end;
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    return mempcpy(at, first, (size_t)(end - first));
}

static char *put_signed(char *at, int64_t value)
{
    if (value < 0)
        *at++ = '-';
    return put_unsigned(at, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* Reads back as the same double, and as a real even when it is whole. */
static char *put_real(char *at, double value)
{
    if (value == 0)
        return stpcpy(at, "0.0");
    int length = snprintf(at, NUMBER_BYTES, "%.16g", value);
    if (strtod(at, NULL) != value)
        length = snprintf(at, NUMBER_BYTES, "%.17g", value);
    return strpbrk(at, ".e") ? at + length : stpcpy(at + length, ".0");
}

static char *put_json_string(char *at, struct id id)
{
    *at++ = '"';
    for (size_t i = 0; i < id.length; i++) {
        unsigned char byte = (unsigned char)id.name[i];
        if (byte < ' ') {
            at += sprintf(at, "\\u%04x", byte);
            continue;
        }
        if (byte == '"' || byte == '\\')
            *at++ = '\\';
        *at++ = (char)byte;
    }
    *at++ = '"';
    return at;
}

/* A spreadsheet would run a name that starts like a formula, so an apostrophe goes before it. */
static char *put_csv_string(char *at, struct id id)
{
    size_t blanks = 0;
    while (blanks + 1 < id.length && id.name[blanks] == ' ')
        blanks++;
    bool is_formula = id.length && strchr("=+-@\t\r\n", id.name[blanks]);
    bool is_quoted = !id.length || strchr("#% ", id.name[0]) || id.name[id.length - 1] == ' ';
    for (size_t i = 0; i < id.length && !is_quoted; i++)
        is_quoted = strchr(",;\"\t\r\n", id.name[i]);
    if (is_quoted)
        *at++ = '"';
    if (is_formula)
        *at++ = '\'';
    for (size_t i = 0; i < id.length; i++) {
        if (id.name[i] == '"')
            *at++ = '"';
        *at++ = id.name[i];
    }
    if (is_quoted)
        *at++ = '"';
    return at;
}

static char *put_text_cell(char *at, const struct table *table, enum column_type type,
                           union cell cell, bool is_json)
{
    if (type == COLUMN_REAL)
        return put_real(at, cell.real);
    if (type == COLUMN_COUNT && is_json && cell.count > INT64_MAX)
        return stpcpy(put_unsigned(stpcpy(at, "\""), cell.count), "\"");
    if (type == COLUMN_COUNT)
        return put_unsigned(at, cell.count);
    struct id id = ids_get(table->ids, cell.vertex);
    if (!id.name)
        return put_signed(at, id.integer);
    return is_json ? put_json_string(at, id) : put_csv_string(at, id);
}

/* Characters in a .npy id, which is text if any id is; 0 for integers. */
static size_t npy_id_width(const struct table *table)
{
    size_t longest = ids_longest_name(table->ids);
    return longest && longest < INTEGER_DIGITS ? INTEGER_DIGITS : longest;
}

static char *put_utf32(char *at, struct id id, size_t width)
{
    char number[NUMBER_BYTES], *end = at + width * sizeof(uint32_t);
    if (!id.name)
        id = (struct id){number, (size_t)(put_signed(number, id.integer) - number), 0};
    for (size_t i = 0; i < id.length;) {
        size_t size = utf8_character_length(id.name + i, id.length - i);
        uint32_t code = (unsigned char)id.name[i++] & (size == 1 ? 0x7f : 0x7f >> size);
        while (size-- > 1)
            code = code << 6 | (id.name[i++] & 0x3f);
        at = mempcpy(at, &code, sizeof code);
    }
    memset(at, 0, (size_t)(end - at));
    return end;
}

static char *put_npy_cell(char *at, const struct table *table, enum column_type type,
                          union cell cell)
{
    if (type != COLUMN_VERTEX)
        return mempcpy(at, &cell, sizeof cell);
    struct id id = ids_get(table->ids, cell.vertex);
    size_t width = npy_id_width(table);
    return width ? put_utf32(at, id, width) : mempcpy(at, &id.integer, sizeof id.integer);
}

/* Version 1.0, with one structured element for each row. */
static char *put_npy_head(char *start, const struct table *table)
{
    char *at = stpcpy(start + NPY_PREAMBLE_BYTES, "{'descr': [");
    for (size_t i = 0; i < table->column_count; i++) {
        enum column_type type = table->columns[i].type;
        at += sprintf(at, "('%s', '<", table->columns[i].name);
        if (type == COLUMN_VERTEX && npy_id_width(table))
            at += sprintf(at, "U%zu'), ", npy_id_width(table));
        else
            at += sprintf(at, "%c8'), ",
                          type == COLUMN_REAL    ? 'f'
                          : type == COLUMN_COUNT ? 'u'
                                                 : 'i');
    }
    at += sprintf(at, "], 'fortran_order': False, 'shape': (%" PRIu64 ",), }", table->rows);
    while ((at - start + 1) % NPY_ALIGNMENT)
        *at++ = ' ';
    *at++ = '\n';
    uint16_t length = (uint16_t)(at - start - NPY_PREAMBLE_BYTES);
    memcpy(mempcpy(start, "\x93NUMPY\x01\x00", 8), &length, sizeof length);
    return at;
}

char *format_head(char *at, enum table_format format, const struct table *table)
{
    if (format == FORMAT_NPY)
        return put_npy_head(at, table);
    if (format == FORMAT_JSON_ARRAY)
        *at++ = '[';
    for (size_t i = 0; format == FORMAT_CSV && i < table->column_count; i++) {
        at = stpcpy(at, table->columns[i].name);
        *at++ = i + 1 < table->column_count ? ',' : '\n';
    }
    return at;
}

char *format_row(char *at, enum table_format format, const struct table *table, uint64_t row,
                 bool is_first)
{
    union cell cells[MAX_COLUMNS];
    table->get_row(table->source, row, cells);
    if (format == FORMAT_JSON_ARRAY && !is_first)
        *at++ = ',';
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        bool is_last = i + 1 == table->column_count;
        if (format == FORMAT_NPY) {
            at = put_npy_cell(at, table, column->type, cells[i]);
        } else if (format == FORMAT_CSV) {
            at = put_text_cell(at, table, column->type, cells[i], false);
            *at++ = is_last ? '\n' : ',';
        } else {
            at = stpcpy(stpcpy(stpcpy(at, i ? "\"" : "{\""), column->name), "\":");
            at = put_text_cell(at, table, column->type, cells[i], true);
            *at++ = is_last ? '}' : ',';
        }
    }
    if (format == FORMAT_JSONL)
        *at++ = '\n';
    return at;
}

char *format_tail(char *at, enum table_format format)
{
    if (format == FORMAT_JSON_ARRAY)
        *at++ = ']';
    return at;
}
