#include "io/write/text.h"

#include "io/write/digits.h"
#include "runtime/arithmetic.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char no_break_space[] = "\xc2\xa0", byte_order_mark[] = "\xef\xbb\xbf";

static char *put_json_string(char *at, struct id name)
{
    *at++ = '"';
    for (size_t i = 0; i < name.length; i++) {
        unsigned char byte = (unsigned char)name.name[i];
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

static inline bool has_at(struct id name, size_t at, const char *text)
{
    return at + strlen(text) <= name.length && memcmp(name.name + at, text, strlen(text)) == 0;
}

/* A reader would take it for padding, a comment or a pair that was split in the wrong place. */
static bool has_fragile_end(struct id name)
{
    return has_at(name, 0, "#") || has_at(name, 0, "%") || has_at(name, 0, "(") ||
           has_at(name, 0, "[") || has_at(name, 0, byte_order_mark) ||
           has_at(name, 0, no_break_space) ||
           (name.length > 2 && has_at(name, name.length - 2, no_break_space));
}

/* Blanks and every usual separator count, since a file of labels cannot be told which is its own.
 */
static bool needs_quotes(struct id name)
{
    bool is_dashes = true; /* As a missing id is written. */
    for (size_t i = 0; i < name.length; i++) {
        unsigned char byte = (unsigned char)name.name[i];
        if (byte <= ' ' || byte == '"' || byte == ',' || byte == ';' || byte == '|')
            return true;
        is_dashes = is_dashes && (byte == '-' || byte == ':');
    }
    return is_dashes || has_fragile_end(name);
}

static char *put_field(char *at, struct id name, bool is_quoted, const char *prefix)
{
    if (!is_quoted)
        return mempcpy(stpcpy(at, prefix), name.name, name.length);
    at = stpcpy(stpcpy(at, "\""), prefix);
    for (size_t i = 0; i < name.length; i++) {
        if (name.name[i] == '"')
            *at++ = '"';
        *at++ = name.name[i];
    }
    return stpcpy(at, "\"");
}

/* Quotes a name that graph.load would not read back bare. A spreadsheet would run a name that
 * starts like a formula, so an apostrophe goes before it, and `*escaped` counts it. */
static char *put_csv_string(char *at, struct id name, uint64_t *escaped)
{
    bool is_formula = id_starts_like_formula(name);
    *escaped += is_formula;
    return put_field(at, name, needs_quotes(name), is_formula ? "'" : "");
}

/* For a field, not empty, that has been written from `start` to `end`. */
static char *ensure_quoted(char *start, char *end)
{
    if (*start == '"')
        return end;
    memmove(start + 1, start, (size_t)(end - start));
    *start = end[1] = '"';
    return end + 2;
}

static char *put_non_finite(char *at, double value)
{
    return stpcpy(at, isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
}

static bool is_delimited(enum table_format format)
{
    return format == FORMAT_CSV || format == FORMAT_TSV || format == FORMAT_EDGE_LIST ||
           format == FORMAT_BLANKS;
}

static char separator_of(enum table_format format)
{
    return format == FORMAT_CSV ? ',' : format == FORMAT_BLANKS ? ' ' : '\t';
}

static char *put_id(char *at, enum table_format format, struct id id, uint64_t *escaped)
{
    if (!id.name)
        return put_signed(at, id.integer);
    if (!is_delimited(format))
        return put_json_string(at, id);
    return format == FORMAT_EDGE_LIST ? put_field(at, id, needs_quotes(id), "")
                                      : put_csv_string(at, id, escaped);
}

static char *put_number(char *at, bool is_json, enum number_type type, union number number)
{
    const char *quote = is_json ? "\"" : ""; /* Around what JSON has no number for. */
    if (number_is_real(type))
        return isfinite(number.real)
                   ? put_real(at, number.real)
                   : stpcpy(put_non_finite(stpcpy(at, quote), number.real), quote);
    if (number_is_signed(type))
        return put_signed(at, number.integer);
    return number.natural <= INT64_MAX
               ? put_unsigned(at, number.natural)
               : stpcpy(put_unsigned(stpcpy(at, quote), number.natural), quote);
}

/* One row of a chunk. */
struct row {
    enum table_format format;
    const struct table *table;
    const struct chunk *chunk;
    uint64_t index;
    const struct id *decoded; /* Its coded cells, which lie `stride` apart. */
    size_t stride;
    uint64_t escaped;
};

static inline char *put_cell(char *at, struct row *row, size_t i, bool is_json)
{
    const struct column *column = &row->table->columns[i];
    if (vector_is_null(row->chunk->columns[i], row->index))
        return stpcpy(at, is_json ? "null" : "");
    if (column->coding == CODING_NONE)
        return put_number(at, is_json, column->type,
                          chunk_number(row->chunk, i, column->type, row->index));
    struct id id = row->decoded[i * row->stride];
    /* A label such as -1 is a string in JSON, but to a spreadsheet it is a number and no formula.
     */
    if (column->coding == CODING_LABELS && !is_json)
        id = id_from_text(id.name, id.length);
    return put_id(at, row->format, id, &row->escaped);
}

static bool spells_column_name(const struct row *row, size_t i)
{
    const struct column *column = &row->table->columns[i];
    if (column->coding == CODING_NONE)
        return false;
    struct id id = row->decoded[i * row->stride];
    return id.name && !vector_is_null(row->chunk->columns[i], row->index) &&
           id.length == strlen(column->name) && strncasecmp(id.name, column->name, id.length) == 0;
}

/* graph.load passes over such a row unless it is quoted differently from the header. */
static bool reads_as_header(const struct row *row)
{
    return spells_column_name(row, 0) && !row->table->heading && row->table->column_count >= 2 &&
           spells_column_name(row, 1);
}

static char *put_fields(char *at, struct row *row)
{
    size_t width = row->table->column_count;
    char separator = separator_of(row->format);
    for (size_t i = 0; i < width; i++) {
        char *start = at;
        at = put_cell(at, row, i, false);
        if (i == 0 && reads_as_header(row))
            at = ensure_quoted(start, at);
        *at++ = separator;
    }
    at[-1] = '\n';
    return at;
}

static char *put_object(char *at, struct row *row)
{
    for (size_t i = 0; i < row->table->column_count; i++) {
        *at++ = i ? ',' : '{';
        at = put_json_string(at, text_as_name(row->table->columns[i].name));
        *at++ = ':';
        at = put_cell(at, row, i, true);
    }
    *at++ = '}';
    return at;
}

static char *put_row(char *at, struct row *row, bool is_first)
{
    if (is_delimited(row->format))
        return put_fields(at, row);
    if (row->format == FORMAT_JSONL)
        return stpcpy(put_object(at, row), "\n");
    if (!is_first)
        *at++ = ',';
    if (row->format == FORMAT_JSON)
        *at++ = '\n';
    return row->format == FORMAT_JSON_COLUMN ? put_cell(at, row, 0, true) : put_object(at, row);
}

char *text_put_head(char *at, enum table_format format, const struct table *table,
                    uint64_t *escaped)
{
    if (format == FORMAT_JSON)
        return stpcpy(at, "[");
    if (format == FORMAT_JSON_ROWS)
        return stpcpy(at, ",\"rows\":[");
    if (format == FORMAT_JSON_COLUMN)
        return stpcpy(put_json_string(stpcpy(at, ","), text_as_name(table->columns->name)), ":[");
    if (table->heading)
        return stpcpy(at, table->heading);
    for (size_t i = 0; is_delimited(format) && i < table->column_count; i++) {
        at = put_id(at, format, text_as_name(table->columns[i].name), escaped);
        *at++ = i + 1 < table->column_count ? separator_of(format) : '\n';
    }
    return at;
}

void text_put_rows(struct block *block, enum table_format format, const struct table *table,
                   const struct chunk *chunk, struct row_range range, bool is_first)
{
    struct id decoded[DECODED_CELLS];
    struct row row = {format, table, chunk, range.first,
                      .stride = DECODED_CELLS / table->column_count};
    char *at = block->memory, *full = at + block->room;
    for (uint64_t end = range.first + range.count; row.index < end && at < full;) {
        struct row_range some = {row.index, smaller(end - row.index, row.stride)};
        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].coding != CODING_NONE)
                column_decode(table, chunk, i, some, decoded + i * row.stride);
        for (row.decoded = decoded; row.index < some.first + some.count && at < full;
             row.index++, row.decoded++, is_first = false)
            at = put_row(at, &row, is_first);
    }
    block->length = (size_t)(at - block->memory);
    block->rows = row.index - range.first;
    block->fitting_rows = block->rows * block->room / larger(block->length, 1);
    block->escaped = row.escaped;
}

char *text_put_tail(char *at, enum table_format format)
{
    return stpcpy(at, format == FORMAT_JSON ? "\n]\n" : format_is_member(format) ? "]" : "");
}
