#include "client/gqctl/render.h"

#include "client/gqctl/text.h"
#include "io/write/digits.h"

#include <jansson.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { GAP = 2, INDENT = 2 };

static size_t cell_write(FILE *stream, const char *key, json_t *value);

__attribute__((format(printf, 2, 3))) static size_t write_short(FILE *stream, const char *format,
                                                                ...)
{
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return text_write(stream, text, strlen(text));
}

/* Quotes keep a separator such as " " from being invisible. */
static size_t write_string(FILE *stream, const char *text, size_t length)
{
    const char *quote = length == 0 || text[0] == ' ' || text[length - 1] == ' ' ? "\"" : "";
    size_t columns = write_short(stream, "%s", quote);
    columns += text_write(stream, text, length);
    return columns + write_short(stream, "%s", quote);
}

static size_t write_members(FILE *stream, json_t *object)
{
    if (json_object_size(object) == 0)
        return write_short(stream, "none");
    size_t columns = 0;
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        columns += write_short(stream, "%s%s=", columns ? " " : "", key);
        columns += cell_write(stream, key, value);
    }
    return columns;
}

static size_t write_items(FILE *stream, const json_t *array)
{
    if (json_array_size(array) == 0)
        return write_short(stream, "none");
    size_t columns = 0;
    for (size_t i = 0; i < json_array_size(array); i++) {
        columns += write_short(stream, "%s", i ? ", " : "");
        columns += cell_write(stream, "", json_array_get(array, i));
    }
    return columns;
}

static size_t write_progress(FILE *stream, const json_t *progress)
{
    size_t columns = cell_write(stream, "phase", json_object_get(progress, "phase"));
    if (json_number_value(json_object_get(progress, "total")) > 0)
        columns +=
            write_short(stream, " %.0f%%",
                        floor(100 * json_number_value(json_object_get(progress, "fraction"))));
    return columns;
}

/* Writes the value of `key`, which may be NULL for an absent one, and returns the columns it takes.
 * With a NULL stream it only measures. */
static size_t cell_write(FILE *stream, const char *key, json_t *value)
{
    bool is_tab = json_string_length(value) == 1 && json_string_value(value)[0] == '\t';
    if (is_tab && strcmp(key, "separator") == 0) /* As the parameter spells it. */
        return write_short(stream, "tab");
    if (json_is_string(value))
        return write_string(stream, json_string_value(value), json_string_length(value));
    if (json_is_integer(value))
        return write_short(stream, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value)) /* Six digits, but no exponent for a long time. */
        return write_short(stream, fabs(json_real_value(value)) < 1e5 ? "%.6g" : "%.0f",
                           json_real_value(value));
    if (json_is_boolean(value))
        return write_short(stream, "%s", json_is_true(value) ? "true" : "false");
    if (json_is_array(value))
        return write_items(stream, value);
    if (json_is_object(value))
        return strcmp(key, "progress") == 0 ? write_progress(stream, value)
                                            : write_members(stream, value);
    return write_short(stream, "-");
}

struct layout {
    const char *key;
    size_t width;
    bool is_numeric;
};

static void pad(FILE *stream, size_t columns)
{
    fprintf(stream, "%*s", (int)columns, "");
}

static bool is_table(const json_t *value)
{
    return json_is_object(json_array_get(value, 0));
}

/* A count beyond 2^63 - 1 is a string. */
static bool is_number(const json_t *value)
{
    size_t length = json_string_length(value);
    return json_is_number(value) || (length >= sizeof "9223372036854775808" - 1 &&
                                     strspn(json_string_value(value), "0123456789") == length);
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
            size_t width = cell_write(NULL, key, value);
            columns[at].width = MAX(columns[at].width, width);
            columns[at].is_numeric &= all_numeric || is_number(value) || json_is_null(value);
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
        size_t spare = MAX(column->width, width) - width;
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
        size_t width = is_group(key, value) ? widest_key(value, indent + INDENT)
                       : is_table(value)    ? 0
                                            : indent + text_write(NULL, key, strlen(key));
        widest = MAX(widest, width);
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
