#include "client/gqctl/text.h"

#include <stdbool.h>
#include <stdio.h>
#include <wchar.h>

/* These would show the rest of a row in another order. */
static bool changes_direction(wchar_t character)
{
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static size_t write_escape(FILE *stream, unsigned code, bool is_byte)
{
    char escape[16];
    int length = snprintf(escape, sizeof escape, is_byte ? "\\x%02x" : "\\u%04x", code);
    if (stream)
        fputs(escape, stream);
    return length;
}

size_t text_write(FILE *stream, const char *text, size_t length)
{
    size_t columns = 0;
    for (size_t at = 0, size; at < length; at += size) {
        wchar_t character;
        size = mbrtowc(&character, text + at, length - at, &(mbstate_t){0});
        if (size == 0 || size > length - at) {
            size = 1;
            columns += write_escape(stream, (unsigned char)text[at], true);
        } else if (wcwidth(character) < 0 || changes_direction(character)) {
            columns += write_escape(stream, character, size == 1);
        } else {
            columns += wcwidth(character);
            if (stream)
                fwrite(text + at, 1, size, stream);
        }
    }
    return columns;
}

/* Each unit is `steps[i]` of the one before. */
static struct amount amount_of(double value, const char *const *units, const double *steps)
{
    int unit = 0;
    while (units[unit + 1] && value >= steps[unit])
        value /= steps[unit++];
    struct amount amount;
    snprintf(amount.text, sizeof amount.text, value < 1e4 ? "%.*f %s" : "%.*e %s", unit > 0, value,
             units[unit]);
    return amount;
}

struct amount amount_of_bytes(double bytes)
{
    return amount_of(bytes, (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL},
                     (const double[]){1024, 1024, 1024, 1024});
}

struct amount amount_of_ms(double ms)
{
    return amount_of(ms, (const char *const[]){"ms", "s", "min", "h", "days", "years", NULL},
                     (const double[]){1000, 60, 60, 24, 365.25});
}
