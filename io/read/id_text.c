#include "io/read/id_text.h"

#include "runtime/utf8.h"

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

bool field_to_prefixed_id(struct field field, const char *prefix, char room[READ_MAX_ID_BYTES],
                          struct id *id)
{
    size_t start = prefix ? strlen(prefix) : 0;
    if (field.length == 0 || start + field.length > READ_MAX_ID_BYTES)
        return false;
    field.text = memcpy(mempcpy(room, prefix ? prefix : "", start), field.text, field.length);
    field_unescape(&field);
    *id = id_from_text(room, start + field.length);
    return true;
}

struct field without_formula_guard(struct field field)
{
    if (field.length < 2 || *field.text != '\'')
        return field;
    struct field bare = {field.text + 1, field.length - 1, field.quoted};
    return id_starts_like_formula((struct id){bare.text, bare.length, 0}) ? bare : field;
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
