#include "io/write/format.h"

#include "graph/ids.h"
#include "io/write/digits.h"
#include "io/write/npy.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    COLUMN_OVERHEAD_BYTES = 128, /* Its punctuation, and a number in any format. */
    WORST_ESCAPE_BYTES = 6,
};

enum table_format format_named(const char *name)
{
    if (strcmp(name, "jsonl") == 0)
        return FORMAT_JSONL;
    return strcmp(name, "npy") == 0 ? FORMAT_NPY : FORMAT_CSV;
}

size_t format_bound(const struct table *table)
{
    size_t longest_id = table->ids ? ids_longest_name(table->ids) : 0;
    size_t column =
        COLUMN_OVERHEAD_BYTES + WORST_ESCAPE_BYTES * (longest_id + table->longest_label);
    size_t bound =
        (table->column_count + 2) * column + (table->heading ? strlen(table->heading) : 0);
    for (size_t i = 0; i < table->column_count; i++)
        bound += WORST_ESCAPE_BYTES * strlen(table->columns[i].name);
    return bound;
}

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
    return format == FORMAT_CSV || format == FORMAT_TSV || format == FORMAT_BLANKS;
}

static char separator_of(enum table_format format)
{
    return format == FORMAT_CSV ? ',' : format == FORMAT_TSV ? '\t' : ' ';
}

static char *put_id(char *at, enum table_format format, struct id id, uint64_t *escaped)
{
    if (!id.name)
        return put_signed(at, id.integer);
    if (!is_delimited(format))
        return put_json_string(at, id);
    return format == FORMAT_CSV ? put_csv_string(at, id, escaped)
                                : put_field(at, id, needs_quotes(id), "");
}

/* A label such as -1 is a string in JSON, but to a spreadsheet it is a number and no formula. */
static char *put_label(char *at, enum table_format format, const char *label, uint64_t *escaped)
{
    return is_delimited(format) ? put_id(at, format, id_from_text(label, strlen(label)), escaped)
                                : put_json_string(at, text_as_name(label));
}

static inline char *put_cell(char *at, enum table_format format, const struct table *table,
                             const struct chunk *chunk, size_t i, uint64_t index, uint64_t *escaped)
{
    const struct column *column = &table->columns[i];
    bool is_json = !is_delimited(format);
    if (vector_is_null(chunk->columns[i], index))
        return stpcpy(at, is_json ? "null" : "");
    if (column->coding == CODING_IDS)
        return put_id(at, format, ids_get(table->ids, code_at(chunk, i, index)), escaped);
    if (column->coding == CODING_LABELS)
        return put_label(at, format, label_at(table, chunk, i, index), escaped);

    const char *quote = is_json ? "\"" : ""; /* Around what JSON has no number for. */
    union number number = chunk_number(chunk, i, column->type, index);
    if (number_is_real(column->type))
        return isfinite(number.real)
                   ? put_real(at, number.real)
                   : stpcpy(put_non_finite(stpcpy(at, quote), number.real), quote);
    if (number_is_signed(column->type))
        return put_signed(at, number.integer);
    return number.natural <= INT64_MAX
               ? put_unsigned(at, number.natural)
               : stpcpy(put_unsigned(stpcpy(at, quote), number.natural), quote);
}

bool format_is_npy(enum table_format format)
{
    return format == FORMAT_NPY || format == FORMAT_NPY_MATRIX;
}

bool format_is_member(enum table_format format)
{
    return format == FORMAT_JSON_ROWS || format == FORMAT_JSON_COLUMN;
}

char *format_head(char *at, enum table_format format, const struct table *table, uint64_t rows,
                  uint64_t *escaped)
{
    if (format_is_npy(format))
        return npy_put_head(at, table, rows, format == FORMAT_NPY_MATRIX);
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

static bool spells_column_name(const struct table *table, const struct chunk *chunk, size_t i,
                               uint64_t index)
{
    const struct column *column = &table->columns[i];
    if (column->coding == CODING_NONE || vector_is_null(chunk->columns[i], index))
        return false;
    struct id id = column->coding == CODING_IDS ? ids_get(table->ids, code_at(chunk, i, index))
                                                : text_as_name(label_at(table, chunk, i, index));
    return id.name && id.length == strlen(column->name) &&
           strncasecmp(id.name, column->name, id.length) == 0;
}

/* graph.load passes over such a row unless it is quoted differently from the header. The length of
 * the first field as written settles most rows without looking their ids up again. */
static bool reads_as_header(const struct table *table, const struct chunk *chunk, uint64_t index,
                            size_t first_length)
{
    return !table->heading && table->column_count >= 2 &&
           first_length == strlen(table->columns->name) &&
           spells_column_name(table, chunk, 0, index) && spells_column_name(table, chunk, 1, index);
}

char *format_row(char *at, enum table_format format, const struct table *table,
                 const struct chunk *chunk, uint64_t index, bool is_first, uint64_t *escaped)
{
    if (format_is_member(format) && !is_first)
        *at++ = ',';
    if (format == FORMAT_JSON_COLUMN)
        return put_cell(at, format, table, chunk, 0, index, escaped);
    for (size_t i = 0; i < table->column_count; i++) {
        bool is_last = i + 1 == table->column_count;
        if (is_delimited(format)) {
            char *start = at;
            at = put_cell(at, format, table, chunk, i, index, escaped);
            if (i == 0 && reads_as_header(table, chunk, index, (size_t)(at - start)))
                at = ensure_quoted(start, at);
            *at++ = is_last ? '\n' : separator_of(format);
        } else {
            if (i == 0)
                *at++ = '{';
            at = put_json_string(at, text_as_name(table->columns[i].name));
            *at++ = ':';
            at = put_cell(at, format, table, chunk, i, index, escaped);
            *at++ = is_last ? '}' : ',';
        }
    }
    if (format == FORMAT_JSONL)
        *at++ = '\n';
    return at;
}

char *format_tail(char *at, enum table_format format)
{
    if (format_is_member(format))
        *at++ = ']';
    return at;
}
