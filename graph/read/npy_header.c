#include "graph/read/npy_header.h"

#include "graph/rank/sort.h"
#include "graph/read/declared.h"

#include <endian.h>
#include <string.h>

enum { LONGEST_DICTIONARY = 10000 }; /* NumPy's own limit. */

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

static bool is_quote(char byte)
{
    return byte == '\'' || byte == '"';
}

/* Where the value of `key` starts, or NULL. */
static char *value_of(char *dictionary, const char *key)
{
    char *at = strstr(dictionary, key);
    if (!at || !is_quote(at[strlen(key)]))
        return NULL;
    at = skip_blanks(at + strlen(key) + 1);
    return *at == ':' ? skip_blanks(at + 1) : NULL;
}

static bool read_type(char *value, struct npy_header *header, struct error *err)
{
    if (*value == '[')
        return error_set(err, ERR_BAD_INPUT,
                         "the .npy array holds records; save one of their fields on its own");
    if (!is_quote(*value))
        return refuse_damaged(err);
    struct field type = {value + 1, strcspn(value + 1, "'\""), false};
    size_t order = type.length > 0 && strchr("<>|=", *type.text);
    header->swapped = *type.text == (BYTE_ORDER == LITTLE_ENDIAN ? '>' : '<');
    header->kind = type.text[order];

    uint64_t bytes = 0;
    if (type.length > order &&
        field_to_count((struct field){type.text + order + 1, type.length - order - 1, false},
                       &bytes)) {
        header->item_bytes = bytes;
        bool is_wide = bytes == 4 || bytes == 8;
        if (header->kind == 'f'
                ? is_wide || bytes == sizeof(long double)
                : strchr("iu", header->kind) && (is_wide || bytes == 1 || bytes == 2))
            return true;
    }
    return error_set(err, ERR_BAD_INPUT,
                     "the .npy array has the type %s, which cannot be read; convert it with "
                     "astype() to an integer type, float32 or float64",
                     quote_field(type).text);
}

/* With at most one axis longer than 1, C and Fortran order are the same. */
static bool read_shape(char *value, struct npy_header *header, struct error *err)
{
    if (*value != '(')
        return refuse_damaged(err);
    struct field length = {value, 0, false};
    uint64_t count = 1;
    size_t axes = 0, long_axes = 0;
    char *at = skip_blanks(value + 1);
    for (; *at != ')'; axes++) {
        struct field digits = {at, strspn(at, "0123456789"), false};
        uint64_t extent;
        if (!field_to_count(digits, &extent))
            return refuse_damaged(err);
        if (extent != 1) {
            count = extent;
            length = digits;
            long_axes++;
        }
        at += digits.length;
        at = skip_blanks(at + (*at == 'L')); /* Python 2 marked long integers. */
        at = skip_blanks(at + (*at == ','));
    }
    if (axes == 0 || axes > 2 || long_axes > 1)
        return error_set(err, ERR_BAD_INPUT,
                         "the .npy array has the shape %s, but must have one dimension; save one "
                         "column of it, or flatten it with ravel()",
                         quote(value, (size_t)(at + 1 - value)).text);
    header->count = (uint32_t)count;
    return count <= MAX_ITEMS ||
           error_set(err, ERR_TOO_LARGE,
                     "the .npy header declares %s numbers, but an array can have at most %u; check "
                     "the file, or split it",
                     digits_of(length).text, MAX_ITEMS);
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
    if (length > LONGEST_DICTIONARY)
        return refuse_damaged(err);

    char dictionary[LONGEST_DICTIONARY + 1] = "";
    if (!take_bytes(source, header, dictionary, length, err))
        return false;
    char *type = value_of(dictionary, "descr"), *shape = value_of(dictionary, "shape");
    if (!type || !shape)
        return refuse_damaged(err);
    return read_type(type, header, err) && read_shape(shape, header, err);
}
