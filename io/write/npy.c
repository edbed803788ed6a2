#include "io/write/npy.h"

#include "io/write/arrays.h"
#include "runtime/utf8.h"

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

static bool holds_vertices(enum column_type type)
{
    return type == COLUMN_VERTEX || type == COLUMN_OPTIONAL_VERTEX;
}

/* In characters; 0 for a column of numbers. */
static size_t text_width(const struct table *table, enum column_type type)
{
    if (type == COLUMN_LABEL)
        return table->longest_label ? table->longest_label : 1;
    return holds_vertices(type) ? id_width(table) : 0;
}

char *npy_put_cell(char *at, const struct table *table, enum column_type type, union cell cell)
{
    size_t width = text_width(table, type);
    if (type == COLUMN_LABEL)
        return put_utf32(at, text_as_name(cell.label ? cell.label : ""), width);
    if (!holds_vertices(type))
        return mempcpy(at, &cell, sizeof cell);
    struct id id = ids_get(table->ids, type == COLUMN_VERTEX ? cell.vertex : cell.optional.vertex);
    return width ? put_utf32(at, id, width) : mempcpy(at, &id.integer, sizeof id.integer);
}

size_t npy_array_row_bytes(const struct array_set *set)
{
    size_t bytes = 0;
    for (size_t i = 0; i < set->count; i++)
        bytes += number_bytes(set->arrays[i].type);
    return bytes;
}

/* Where `size` is a constant, each copy is one instruction. */
static inline void spread(char *to, size_t stride, const char *from, size_t size, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        memcpy(to + i * stride, from + i * size, size);
}

char *npy_put_array_rows(char *at, const struct array_set *set, struct row_range range)
{
    size_t stride = npy_array_row_bytes(set), field = 0;
    for (size_t i = 0; i < set->count; i++) {
        size_t size = number_bytes(set->arrays[i].type);
        const char *from = (const char *)set->arrays[i].items + range.first * size;
        if (size == sizeof(uint32_t))
            spread(at + field, stride, from, sizeof(uint32_t), range.count);
        else
            spread(at + field, stride, from, sizeof(uint64_t), range.count);
        field += size;
    }
    return at + range.count * stride;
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

static char *put_field(char *at, const char *name, const char *type)
{
    at = put_python_string(stpcpy(at, "("), name);
    return at + sprintf(at, ", '%s'), ", type);
}

static char *put_column_field(char *at, const struct table *table,
                              const struct table_column *column)
{
    if (text_width(table, column->type)) {
        char text_type[sizeof "<U" + INTEGER_CHARACTERS];
        sprintf(text_type, "<U%zu", text_width(table, column->type));
        return put_field(at, column->name, text_type);
    }
    return put_field(at, column->name,
                     column->type == COLUMN_REAL    ? "<f8"
                     : column->type == COLUMN_COUNT ? "<u8"
                                                    : "<i8");
}

static char *put_element_type(char *at, const struct table *table)
{
    static const char *const item_types[] = {
        [NUMBER_INT32] = "<i4", [NUMBER_UINT32] = "<u4", [NUMBER_FLOAT32] = "<f4",
        [NUMBER_INT64] = "<i8", [NUMBER_UINT64] = "<u8", [NUMBER_FLOAT64] = "<f8"};
    const struct array_set *set = table->arrays;
    if (set && set->count == 1)
        return put_python_string(at, item_types[set->arrays[0].type]);
    *at++ = '[';
    if (set)
        for (size_t i = 0; i < set->count; i++)
            at = put_field(at, set->arrays[i].column, item_types[set->arrays[i].type]);
    else
        for (size_t i = 0; i < table->column_count; i++)
            at = put_column_field(at, table, &table->columns[i]);
    *at++ = ']';
    return at;
}

/* Version 1.0, which every reader knows, unless the header is too long for it. */
char *npy_put_head(char *at, const struct table *table, uint64_t rows, bool is_matrix)
{
    char *draft = at + MAGIC_BYTES + sizeof(uint32_t), *end = stpcpy(draft, "{'descr': ");
    end = is_matrix ? put_python_string(end, "<i8") : put_element_type(end, table);
    end = stpcpy(end, ", 'fortran_order': False, 'shape': (");
    int digits = sprintf(end, "%" PRIu64, rows);
    end += digits;
    end += is_matrix ? sprintf(end, ", %zu", table->column_count) : sprintf(end, ",");
    end += sprintf(end, "), }%*s", INTEGER_CHARACTERS - digits, "");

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
