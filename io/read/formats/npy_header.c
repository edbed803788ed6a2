#include "io/read/formats/npy_header.h"

#include <endian.h>
#include <string.h>

static const char decimal_digits[] = "0123456789";

static bool refuse_damaged(struct error *err)
{
    return error_set(err, ERR_BAD_INPUT,
                     "the .npy header is cut short or damaged; save the array again");
}

static bool take_bytes(struct source *source, struct npy_header *header, void *bytes, size_t count,
                       struct error *err)
{
    size_t got;
    if (!source_read(source, header->offset, bytes, count, &got, err))
        return false;
    header->offset += got;
    return got == count || refuse_damaged(err);
}

static char *skip_blanks(char *at)
{
    return at + strspn(at, " \t\r\n");
}

static char *skip_comma(char *at)
{
    at = skip_blanks(at);
    return skip_blanks(at + (*at == ','));
}

static bool is_quote(char byte)
{
    return byte == '\'' || byte == '"';
}

/* Where the value of `key` starts, or NULL. A record's field may have the same name. */
static char *value_of(char *dictionary, const char *key)
{
    for (char *at = dictionary; (at = strstr(at, key));) {
        at += strlen(key);
        if (is_quote(*at) && *(at = skip_blanks(at + 1)) == ':')
            return skip_blanks(at + 1);
    }
    return NULL;
}

/* Moves past a Python string, whose escapes are left as they are. */
static bool take_string(char **at, struct field *text)
{
    char *start = *at, *end = start + 1;
    if (!is_quote(*start))
        return false;
    for (; *end != *start; end += *end == '\\' && end[1] ? 2 : 1)
        if (!*end)
            return false;
    *text = (struct field){start + 1, (size_t)(end - start - 1), false};
    *at = end + 1;
    return true;
}

static bool take_type(char **at, struct npy_type *type)
{
    *type = (struct npy_type){0};
    if (!take_string(at, &type->text))
        return false;
    char *text = type->text.text, *end = text + type->text.length;
    type->swapped = *text == (BYTE_ORDER == LITTLE_ENDIAN ? '>' : '<');
    text += text < end && strchr("<>|=", *text);
    if (text == end)
        return true;
    type->kind = *text++;
    struct field digits = {text, strspn(text, decimal_digits), false};
    bool is_whole = text + digits.length == end || text[digits.length] == '['; /* As in M8[ns]. */
    uint64_t size;
    if (is_whole && type->kind != 'O' && field_to_count(digits, &size) && size <= INT32_MAX)
        type->bytes = size * (type->kind == 'U' ? sizeof(uint32_t) : 1);
    return true;
}

bool npy_is_plain_number(const struct npy_type *type)
{
    bool is_integer = type->kind == 'i' || type->kind == 'u';
    if (type->bytes == 4 || type->bytes == 8)
        return is_integer || type->kind == 'f';
    return is_integer && (type->bytes == 1 || type->bytes == 2);
}

bool npy_next_field(char **at, struct npy_field *field, struct error *err)
{
    char *next = skip_comma(*at);
    *at = NULL;
    if (*next == ']')
        return true;
    if (*next != '(')
        return refuse_damaged(err);
    next = skip_blanks(next + 1);
    if (take_string(&next, &field->name)) {
        next = skip_comma(next);
        if (take_type(&next, &field->type) && *(next = skip_comma(next)) == ')') {
            *at = next + 1;
            return true;
        }
    }
    return error_set(err, ERR_BAD_INPUT,
                     "the .npy array has a field that is not a name with a simple type; save only "
                     "the fields of the source, the target and the weight");
}

static bool read_shape(char *value, struct npy_header *header)
{
    if (*value != '(')
        return false;
    char *at = skip_blanks(value + 1);
    for (; *at != ')'; header->axes++) {
        struct field digits = {at, strspn(at, decimal_digits), false};
        uint64_t extent;
        if (!field_to_count(digits, &extent))
            return false;
        if (header->axes < 2) {
            header->extents[header->axes] = extent;
            header->extent_texts[header->axes] = digits;
        }
        at += digits.length;
        at = skip_comma(at + (*at == 'L')); /* Python 2 marked long integers. */
    }
    header->shape = (struct field){value, (size_t)(at + 1 - value), false};
    return true;
}

static bool read_dictionary(struct npy_header *header)
{
    char *type = value_of(header->dictionary, "descr");
    char *shape = value_of(header->dictionary, "shape");
    const char *order = value_of(header->dictionary, "fortran_order");
    if (!type || !shape)
        return false;
    header->is_fortran = order && *order == 'T';
    header->fields = *type == '[' ? type + 1 : NULL;
    return (header->fields || take_type(&type, &header->type)) && read_shape(shape, header);
}

bool read_npy_header(struct source *source, struct npy_header *header, struct error *err)
{
    *header = (struct npy_header){.offset = NPY_MAGIC_BYTES};
    uint8_t version[2];
    if (!take_bytes(source, header, version, sizeof version, err))
        return false;
    if (version[0] < 1 || version[0] > 3)
        return error_set(err, ERR_BAD_INPUT,
                         "the .npy file has version %u.%u; save it as version 1, 2 or 3",
                         version[0], version[1]);
    uint32_t length = 0;
    if (!take_bytes(source, header, &length, version[0] == 1 ? 2 : 4, err))
        return false;
    length = le32toh(length);
    if (length > NPY_LONGEST_DICTIONARY)
        return refuse_damaged(err);
    return take_bytes(source, header, header->dictionary, length, err) &&
           (read_dictionary(header) || refuse_damaged(err));
}
