#include "io/write/quoting.h"

#include <stdio.h>
#include <string.h>

static const char no_break_space[] = "\xc2\xa0", byte_order_mark[] = "\xef\xbb\xbf";

char *put_json_string(char *at, struct id name)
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

char *put_csv_string(char *at, struct id name, uint64_t *escaped)
{
    bool is_formula = id_starts_like_formula(name);
    *escaped += is_formula;
    return put_field(at, name, needs_quotes(name), is_formula ? "'" : "");
}

char *put_tsv_string(char *at, struct id name)
{
    return put_field(at, name, needs_quotes(name), "");
}

char *ensure_quoted(char *start, char *end)
{
    if (*start == '"')
        return end;
    memmove(start + 1, start, (size_t)(end - start));
    *start = end[1] = '"';
    return end + 2;
}
