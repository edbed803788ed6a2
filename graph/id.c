#include "graph/id.h"

#include "runtime/utf8.h"

#include <inttypes.h>
#include <stdio.h>

enum { INT64_DIGITS = 19 };

struct id id_from_text(const char *text, size_t length)
{
    struct id name = {.name = text, .length = length};
    bool negative = length > 0 && text[0] == '-';
    size_t digits = length - negative;
    if (digits == 0 || digits > INT64_DIGITS || (text[negative] == '0' && length > 1))
        return name;
    uint64_t magnitude = 0;
    for (size_t i = negative; i < length; i++) {
        if (text[i] < '0' || text[i] > '9')
            return name;
        magnitude = magnitude * 10 + (uint64_t)(text[i] - '0');
    }
    if (magnitude > (uint64_t)INT64_MAX + negative)
        return name;
    return (struct id){.integer = (int64_t)(negative ? 0 - magnitude : magnitude)};
}

struct id id_as_name(struct id id, char digits[INTEGER_TEXT_BYTES])
{
    if (id.name)
        return id;
    int length = snprintf(digits, INTEGER_TEXT_BYTES, "%" PRId64, id.integer);
    return (struct id){.name = digits, .length = (size_t)length};
}

bool id_starts_like_formula(struct id name)
{
    size_t at = 0;
    while (at < name.length && name.name[at] == '\'')
        at++;
    while (at < name.length && name.name[at] == ' ')
        at++;
    return at < name.length && strchr("=+-@\t\r\n", name.name[at]);
}

const char *id_name_fault(const char *name, size_t length)
{
    _Static_assert(MAX_ID_TEXT_BYTES == 4096, "the message below gives the limit");
    if (length == 0)
        return "is empty; fill it in, or remove its row";
    if (length > MAX_ID_TEXT_BYTES)
        return "is longer than 4096 bytes; shorten it";
    unsigned char any_bits = 0;
    for (size_t i = 0; i < length; i++) {
        if (name[i] == '\0')
            return "holds a NUL byte; check that the input is undamaged text";
        any_bits |= (unsigned char)name[i];
    }
    if (any_bits >= 0x80 && !utf8_valid(name, length))
        return "is not UTF-8; save the file as UTF-8, or load it with its encoding, such as "
               "encoding=windows-1252";
    return NULL;
}

const char *id_settle(struct id *id)
{
    if (id->name)
        *id = id_from_text(id->name, id->length);
    return id->name ? id_name_fault(id->name, id->length) : NULL;
}

struct quoted quote_id(struct id id)
{
    char digits[INTEGER_TEXT_BYTES];
    id = id_as_name(id, digits);
    return quote(id.name, id.length);
}

bool error_name_vertex(struct error *err, struct id id)
{
    char digits[INTEGER_TEXT_BYTES];
    id = id_as_name(id, digits);
    return error_name_missing(err, "vertex", id.name, id.length);
}
