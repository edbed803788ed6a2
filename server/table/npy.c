#include "server/table/npy.h"

#include "graph/utf8.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    INTEGER_CHARACTERS = 20,
    MAGIC_BYTES = 8, /* With the version. The header's length follows, in 2 bytes or in 4. */
    ALIGNMENT = 64,
};

/* Characters in an id, which is text if any id is; 0 for integers. */
static size_t id_width(const struct table *table)
{
    size_t longest = ids_longest_name(table->ids);
    return longest && longest < INTEGER_CHARACTERS ? INTEGER_CHARACTERS : longest;
}

/* Moves `*text`, which is valid UTF-8, past one character. */
static uint32_t take_character(const char **text, const char *end)
{
    size_t size = utf8_character_length(*text, (size_t)(end - *text));
    uint32_t code = (unsigned char)*(*text)++ & (size == 1 ? 0x7f : 0x7f >> size);
    while (size-- > 1)
        code = code << 6 | (*(*text)++ & 0x3f);
    return code;
}

static char *put_utf32(char *at, struct id id, size_t width)
{
    char number[INTEGER_CHARACTERS + 1], *end = at + width * sizeof(uint32_t);
    if (!id.name)
        id = (struct id){number, (size_t)sprintf(number, "%" PRId64, id.integer), 0};
    for (const char *text = id.name; text < id.name + id.length;) {
        uint32_t code = take_character(&text, id.name + id.length);
        at = mempcpy(at, &code, sizeof code);
    }
    memset(at, 0, (size_t)(end - at));
    return end;
}

char *npy_put_cell(char *at, const struct table *table, enum column_type type, union cell cell)
{
    if (type != COLUMN_VERTEX)
        return mempcpy(at, &cell, sizeof cell);
    struct id id = ids_get(table->ids, cell.vertex);
    size_t width = id_width(table);
    return width ? put_utf32(at, id, width) : mempcpy(at, &id.integer, sizeof id.integer);
}

/* The header is a Python literal, in ASCII. */
static char *put_python_string(char *at, const char *text)
{
    *at++ = '\'';
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t code = take_character(&text, end);
        if (code >= ' ' && code <= '~' && code != '\'' && code != '\\')
            *at++ = (char)code;
        else
            at += sprintf(at, code > 0xffff ? "\\U%08" PRIx32 : "\\u%04" PRIx32, code);
    }
    *at++ = '\'';
    return at;
}

static char *put_field(char *at, const struct table *table, const struct column *column)
{
    at = put_python_string(stpcpy(at, "("), column->name);
    if (column->type == COLUMN_VERTEX && id_width(table))
        return at + sprintf(at, ", '<U%zu'), ", id_width(table));
    const char *kind = column->type == COLUMN_REAL    ? "f8"
                       : column->type == COLUMN_COUNT ? "u8"
                                                      : "i8";
    return at + sprintf(at, ", '<%s'), ", kind);
}

/* Version 1.0, which every reader knows, unless the header is too long for it. */
char *npy_put_head(char *at, const struct table *table, uint64_t rows)
{
    char *draft = at + MAGIC_BYTES + sizeof(uint32_t), *end = stpcpy(draft, "{'descr': [");
    for (size_t i = 0; i < table->column_count; i++)
        end = put_field(end, table, &table->columns[i]);
    end = stpcpy(end, "], 'fortran_order': False, 'shape': (");
    int digits = sprintf(end, "%" PRIu64, rows);
    end += digits;
    end += sprintf(end, ",), }%*s", INTEGER_CHARACTERS - digits, "");

    size_t drafted = (size_t)(end - draft);
    bool is_long = drafted + ALIGNMENT > UINT16_MAX;
    size_t length_bytes = is_long ? sizeof(uint32_t) : sizeof(uint16_t);
    char *header = memmove(at + MAGIC_BYTES + length_bytes, draft, drafted);
    for (end = header + drafted; (end - at + 1) % ALIGNMENT;)
        *end++ = ' ';
    *end++ = '\n';
    uint32_t length = (uint32_t)(end - header); /* Little-endian, as the cells are. */
    memcpy(mempcpy(at, is_long ? "\x93NUMPY\x02" : "\x93NUMPY\x01", MAGIC_BYTES), &length,
           length_bytes);
    return end;
}
