#include "server/table/format.h"

#include "server/table/npy.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NUMBER_BYTES = 32,
    INTEGER_DIGITS = 20,
    COLUMN_OVERHEAD_BYTES = 128, /* Its punctuation, and a number in any format. */
    WORST_ESCAPE_BYTES = 6,
};

size_t format_bound(const struct table *table)
{
    size_t longest_id = table->ids ? ids_longest_name(table->ids) : 0;
    size_t column = COLUMN_OVERHEAD_BYTES + WORST_ESCAPE_BYTES * longest_id;
    size_t bound = (table->column_count + 2) * column;
    for (size_t i = 0; i < table->column_count; i++)
        bound += WORST_ESCAPE_BYTES * strlen(table->columns[i].name);
    return bound;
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
        return stpcpy(at, signbit(value) ? "-0.0" : "0.0");
    int length = snprintf(at, NUMBER_BYTES, "%.16g", value);
    if (strtod(at, NULL) != value)
        length = snprintf(at, NUMBER_BYTES, "%.17g", value);
    return strpbrk(at, ".e") ? at + length : stpcpy(at + length, ".0");
}

static char *put_non_finite(char *at, double value)
{
    return stpcpy(at, isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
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
    bool is_formula = id_starts_like_formula(id);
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

static char *put_vertex(char *at, const struct table *table, uint32_t vertex, bool is_json)
{
    struct id id = ids_get(table->ids, vertex);
    if (!id.name)
        return put_signed(at, id.integer);
    return is_json ? put_json_string(at, id) : put_csv_string(at, id);
}

static char *put_text_cell(char *at, const struct table *table, enum column_type type,
                           union cell cell, bool is_json)
{
    const char *quote = is_json ? "\"" : ""; /* Around what JSON has no number for. */
    switch (type) {
    case COLUMN_VERTEX:
        return put_vertex(at, table, cell.vertex, is_json);
    case COLUMN_OPTIONAL_VERTEX:
        return cell.optional.is_null ? stpcpy(at, is_json ? "null" : "")
                                     : put_vertex(at, table, cell.optional.vertex, is_json);
    case COLUMN_COUNT:
        return cell.count <= INT64_MAX ? put_unsigned(at, cell.count)
                                       : stpcpy(put_unsigned(stpcpy(at, quote), cell.count), quote);
    case COLUMN_INTEGER:
        return put_signed(at, cell.integer);
    case COLUMN_REAL:
        return isfinite(cell.real) ? put_real(at, cell.real)
                                   : stpcpy(put_non_finite(stpcpy(at, quote), cell.real), quote);
    }
    return at;
}

static bool is_member(enum table_format format)
{
    return format == FORMAT_JSON_ROWS || format == FORMAT_JSON_COLUMN;
}

static struct id name_of(const struct column *column)
{
    return (struct id){.name = column->name, .length = strlen(column->name)};
}

char *format_head(char *at, enum table_format format, const struct table *table, uint64_t rows)
{
    if (format == FORMAT_NPY)
        return npy_put_head(at, table, rows);
    if (format == FORMAT_JSON_ROWS)
        return stpcpy(at, ",\"rows\":[");
    if (format == FORMAT_JSON_COLUMN)
        return stpcpy(put_json_string(stpcpy(at, ","), name_of(table->columns)), ":[");
    for (size_t i = 0; format == FORMAT_CSV && i < table->column_count; i++) {
        at = put_csv_string(at, name_of(&table->columns[i]));
        *at++ = i + 1 < table->column_count ? ',' : '\n';
    }
    return at;
}

char *format_row(char *at, enum table_format format, const struct table *table, uint64_t row,
                 bool is_first)
{
    union cell cells[MAX_COLUMNS];
    table->get_row(table->source, row, cells);
    if (is_member(format) && !is_first)
        *at++ = ',';
    if (format == FORMAT_JSON_COLUMN)
        return put_text_cell(at, table, table->columns->type, cells[0], true);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        bool is_last = i + 1 == table->column_count;
        if (format == FORMAT_NPY) {
            at = npy_put_cell(at, table, column->type, cells[i]);
        } else if (format == FORMAT_CSV) {
            at = put_text_cell(at, table, column->type, cells[i], false);
            *at++ = is_last ? '\n' : ',';
        } else {
            if (i == 0)
                *at++ = '{';
            at = put_json_string(at, name_of(column));
            *at++ = ':';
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
    if (is_member(format))
        *at++ = ']';
    return at;
}
