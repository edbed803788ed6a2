#include "io/read/text/id_text.h"

bool field_to_prefixed_id(struct field field, const char *prefix, char room[MAX_ID_TEXT_BYTES],
                          struct id *id)
{
    size_t start = prefix ? strlen(prefix) : 0;
    if (field.length == 0 || start + field.length > MAX_ID_TEXT_BYTES)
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
