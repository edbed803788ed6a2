#include "client/gqctl/cell.h"

#include "client/gqctl/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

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

size_t cell_write(FILE *stream, const char *key, json_t *value)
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
