#include "client/gqctl/render.h"

#include "client/gqctl/cell.h"
#include "client/gqctl/text.h"
#include "io/write/digits.h"

#include <stdlib.h>
#include <string.h>

enum { GAP = 2, INDENT = 2 };

struct layout {
    const char *key;
    size_t width;
    bool is_numeric;
};

static void pad(FILE *stream, size_t columns)
{
    fprintf(stream, "%*s", (int)columns, "");
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static bool is_table(const json_t *value)
{
    return json_is_object(json_array_get(value, 0));
}

/* A column for every key of the first `row_count` rows, in order of appearance. */
static struct layout *plan_columns(const json_t *rows, size_t row_count, bool all_numeric,
                                   size_t *count)
{
    struct layout *columns = NULL;
    *count = 0;
    for (size_t i = 0; i < row_count; i++) {
        const char *key;
        json_t *value;
        json_object_foreach (json_array_get(rows, i), key, value) {
            size_t at = 0;
            while (at < *count && strcmp(columns[at].key, key) != 0)
                at++;
            if (at == *count) {
                struct layout *more = reallocarray(columns, ++*count, sizeof *columns);
                if (!more) {
                    free(columns);
                    return NULL;
                }
                columns = more;
                columns[at] = (struct layout){key, text_write(NULL, key, strlen(key)), true};
            }
            columns[at].width = larger(columns[at].width, cell_write(NULL, key, value));
            columns[at].is_numeric &= all_numeric || json_is_number(value) || json_is_null(value);
        }
    }
    return columns;
}

/* A NULL row stands for the headings. */
static size_t write_entry(FILE *stream, const json_t *row, const char *key)
{
    return row ? cell_write(stream, key, json_object_get(row, key))
               : text_write(stream, key, strlen(key));
}

static void write_row(FILE *stream, const json_t *row, const struct layout *columns, size_t count)
{
    size_t pending = 0; /* Padding waits for what follows it, so that no line ends in blanks. */
    for (const struct layout *column = columns; column < columns + count; column++) {
        size_t width = write_entry(NULL, row, column->key);
        size_t spare = larger(column->width, width) - width;
        pad(stream, pending + (column->is_numeric ? spare : 0));
        write_entry(stream, row, column->key);
        pending = GAP + (column->is_numeric ? 0 : spare);
    }
    fputc('\n', stream);
}

static bool write_table(FILE *stream, const json_t *rows, size_t row_count, bool all_numeric)
{
    size_t count;
    struct layout *columns = plan_columns(rows, row_count, all_numeric, &count);
    if (!columns)
        return count == 0;
    write_row(stream, NULL, columns, count);
    for (size_t i = 0; i < row_count; i++)
        write_row(stream, json_array_get(rows, i), columns, count);
    free(columns);
    return true;
}

/* An object inside a result, such as timing, is a group of indented facts under its key. */
static bool is_group(const char *key, const json_t *value)
{
    return json_object_size(value) > 0 && strcmp(key, "progress") != 0 &&
           strcmp(key, "load_with") != 0; /* That one reads as the words to give a load. */
}

static size_t widest_key(json_t *object, size_t indent)
{
    size_t widest = 0;
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        if (is_group(key, value))
            widest = larger(widest, widest_key(value, indent + INDENT));
        else if (!is_table(value))
            widest = larger(widest, indent + text_write(NULL, key, strlen(key)));
    }
    return widest;
}

static void write_facts(FILE *stream, json_t *object, size_t indent, size_t key_width)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        if (is_table(value))
            continue;
        pad(stream, indent);
        size_t column = indent + text_write(stream, key, strlen(key));
        if (is_group(key, value)) {
            fputc('\n', stream);
            write_facts(stream, value, indent + INDENT, key_width);
        } else {
            pad(stream, key_width - column + GAP);
            cell_write(stream, key, value);
            fputc('\n', stream);
        }
    }
}

static bool write_tables(FILE *stream, json_t *object, size_t row_limit, bool after_facts,
                         bool all_numeric)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        if (json_is_object(value) &&
            !write_tables(stream, value, row_limit, after_facts, all_numeric))
            return false;
        if (!is_table(value))
            continue;
        bool is_rows = strcmp(key, "rows") == 0;
        size_t shown = json_array_size(value);
        if (is_rows && shown > row_limit)
            shown = row_limit;
        if (after_facts)
            fputc('\n', stream);
        if (!write_table(stream, value, shown, all_numeric))
            return false;
        json_int_t total = json_integer_value(json_object_get(object, "total_rows"));
        if (is_rows && total > (json_int_t)shown)
            fprintf(stream, "(%zu of %" JSON_INTEGER_FORMAT " rows)\n", shown, total);
    }
    return true;
}

/* The widest of the method's tables that `result` holds as arrays, or NULL. */
static const struct result_table *find_arrays(const struct method *method, const json_t *result)
{
    const struct result_table *found = NULL, *table = method ? method->tables : NULL;
    for (; table && table->columns; table++)
        if (table->arrays &&
            json_array_size(json_object_get(result, table->arrays[table->column_count - 1])) &&
            (!found || table->column_count > found->column_count))
            found = table;
    return found;
}

/* Arrays hold the user's own numbers, so a real becomes text that is not rounded. */
static json_t *exact_cell(json_t *item)
{
    char text[NUMBER_TEXT_BYTES];
    return json_is_real(item) ? json_stringn(text, put_real(text, json_real_value(item)) - text)
                              : json_incref(item);
}

/* Replaces the arrays with `rows`, whose columns are those of the job's CSV. */
static bool arrays_to_rows(json_t *result, const struct result_table *table, size_t row_limit)
{
    size_t length = json_array_size(json_object_get(result, table->arrays[0]));
    json_int_t offset = json_integer_value(json_object_get(result, "offset"));
    json_t *rows = json_array();
    bool ok = json_object_set_new(result, "rows", rows) == 0;
    for (size_t i = 0; ok && i < length && i < row_limit; i++) {
        json_t *row = table->position_column
                          ? json_pack("{sI}", table->position_column, offset + (json_int_t)i)
                          : json_object();
        ok = json_array_append_new(rows, row) == 0;
        for (size_t c = 0; ok && c < table->column_count; c++) {
            json_t *item = json_array_get(json_object_get(result, table->arrays[c]), i);
            ok = json_object_set_new(row, table->columns[c].name, exact_cell(item)) == 0;
        }
    }
    for (size_t c = 0; c < table->column_count; c++)
        json_object_del(result, table->arrays[c]);
    return ok;
}

bool render_result(FILE *stream, const struct method *method, json_t *result, size_t row_limit)
{
    /* An OpenRPC document is too deep for tables. */
    if (!json_is_object(result) || json_object_get(result, "openrpc")) {
        json_dumpf(result, stream, JSON_INDENT(INDENT) | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
        fputc('\n', stream);
        return true;
    }
    json_t *of_job = json_object_get(result, "result"); /* Of job.wait and its kin. */
    const char *job_method = json_string_value(json_object_get(result, "method"));
    json_t *holder = of_job ? of_job : result;
    const struct result_table *arrays =
        find_arrays(job_method ? method_find(job_method) : method, holder);
    if (arrays && !arrays_to_rows(holder, arrays, row_limit))
        return false;
    size_t key_width = widest_key(result, 0);
    write_facts(stream, result, 0, key_width);
    return write_tables(stream, result, row_limit, key_width > 0, arrays);
}
