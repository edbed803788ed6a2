#include "client/gqctl/json_text.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

struct real_text json_text_real(double real)
{
    struct real_text shown;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(shown.text, sizeof shown.text, "%.*g", digits, real);
        if (strtod(shown.text, NULL) == real)
            break;
    }
    size_t length = strlen(shown.text);
    if (!strpbrk(shown.text, ".e"))
        snprintf(shown.text + length, sizeof shown.text - length, ".0");
    return shown;
}

/* `text` is valid UTF-8, in which the C1 controls are 0xc2 and then their own code. */
static void write_string(FILE *stream, const char *text, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)text;
    fputc('"', stream);
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == 0xc2 && bytes[i + 1] < 0xa0)
            fprintf(stream, "\\u%04x", bytes[++i]);
        else if (bytes[i] < 0x20 || bytes[i] == 0x7f)
            fprintf(stream, "\\u%04x", bytes[i]);
        else if (bytes[i] == '"' || bytes[i] == '\\')
            fprintf(stream, "\\%c", bytes[i]);
        else
            fputc(bytes[i], stream);
    }
    fputc('"', stream);
}

static void write_object(FILE *stream, json_t *object)
{
    const char *key, *separator = "";
    json_t *member;
    fputc('{', stream);
    json_object_foreach (object, key, member) {
        fputs(separator, stream);
        write_string(stream, key, strlen(key));
        fputc(':', stream);
        json_text_write(stream, member);
        separator = ",";
    }
    fputc('}', stream);
}

static void write_array(FILE *stream, const json_t *array)
{
    fputc('[', stream);
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (i > 0)
            fputc(',', stream);
        json_text_write(stream, json_array_get(array, i));
    }
    fputc(']', stream);
}

void json_text_write(FILE *stream, json_t *value)
{
    if (json_is_object(value))
        write_object(stream, value);
    else if (json_is_array(value))
        write_array(stream, value);
    else if (json_is_string(value))
        write_string(stream, json_string_value(value), json_string_length(value));
    else if (json_is_integer(value))
        fprintf(stream, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        fputs(json_text_real(json_real_value(value)).text, stream);
    else
        fputs(json_is_null(value) ? "null" : json_is_true(value) ? "true" : "false", stream);
}
