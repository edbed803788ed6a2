#include "graph/read/id_text.h"

#include "graph/read/read.h"
#include "graph/utf8.h"

#include <inttypes.h>
#include <stdio.h>

const char *id_name_fault(const char *name, size_t length)
{
    _Static_assert(READ_MAX_ID_BYTES == 4096, "the message below gives the limit");
    if (length == 0)
        return "is empty; fill it in, or remove its row";
    if (length > READ_MAX_ID_BYTES)
        return "is longer than 4096 bytes; shorten it";
    unsigned char any_bits = 0;
    for (size_t i = 0; i < length; i++) {
        if (name[i] == '\0')
            return "holds a NUL byte; check that the input is undamaged text";
        any_bits |= (unsigned char)name[i];
    }
    if (any_bits >= 0x80 && !utf8_valid(name, length))
        return "is not UTF-8; save the file as UTF-8, or convert it with iconv";
    return NULL;
}

const char *id_settle(struct id *id)
{
    if (id->name)
        *id = id_from_text(id->name, id->length);
    return id->name ? id_name_fault(id->name, id->length) : NULL;
}

struct id id_as_name(struct id id, char digits[INTEGER_TEXT_BYTES])
{
    if (id.name)
        return id;
    int length = snprintf(digits, INTEGER_TEXT_BYTES, "%" PRId64, id.integer);
    return (struct id){.name = digits, .length = (size_t)length};
}

struct quoted quote_id(struct id id)
{
    char digits[INTEGER_TEXT_BYTES];
    id = id_as_name(id, digits);
    return quote(id.name, id.length);
}
