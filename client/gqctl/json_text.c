#include "client/gqctl/json_text.h"

#include "io/write/digits.h"

#include <string.h>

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

static void write_value(FILE *stream, json_t *value)
{
    char number[NUMBER_TEXT_BYTES];
    const char *key;
    size_t i = 0;
    json_t *part;
    if (json_is_object(value)) {
        fputc('{', stream);
        json_object_foreach (value, key, part) {
            fputs(i++ ? "," : "", stream);
            write_string(stream, key, strlen(key));
            fputc(':', stream);
            write_value(stream, part);
        }
        fputc('}', stream);
    } else if (json_is_array(value)) {
        fputc('[', stream);
        json_array_foreach (value, i, part) {
            fputs(i ? "," : "", stream);
            write_value(stream, part);
        }
        fputc(']', stream);
    } else if (json_is_string(value)) {
        write_string(stream, json_string_value(value), json_string_length(value));
    } else if (json_is_real(value)) {
        fwrite(number, 1, put_real(number, json_real_value(value)) - number, stream);
    } else if (json_is_integer(value)) {
        fwrite(number, 1, put_signed(number, json_integer_value(value)) - number, stream);
    } else {
        json_dumpf(value, stream, JSON_ENCODE_ANY);
    }
}

void json_text_write(FILE *stream, json_t *value)
{
    write_value(stream, value);
    fputc('\n', stream);
}
