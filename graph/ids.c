#include "graph/read/counted.h"
#include "graph/read/id_table.h"
#include "graph/read/read.h"
#include "graph/utf8.h"

#include <stdlib.h>
#include <string.h>

enum { INT64_DIGITS = 19 };

struct ids *ids_range(int64_t first, uint32_t count)
{
    struct ids *ids = malloc(sizeof *ids);
    if (ids)
        *ids = (struct ids){.integer_count = count, .first = first};
    return ids;
}

struct id ids_get(const struct ids *ids, uint32_t vertex)
{
    if (vertex < ids->integer_count)
        return (struct id){.integer = ids->integers ? ids->integers[vertex] : ids->first + vertex};
    const uint64_t *start = &ids->name_starts[vertex - ids->integer_count];
    return (struct id){.name = ids->names + start[0], .length = start[1] - start[0]};
}

size_t ids_longest_name(const struct ids *ids)
{
    return ids->longest_name;
}

void ids_free(struct ids *ids)
{
    if (!ids)
        return;
    counted_free(ids->integers);
    counted_free(ids->names);
    counted_free(ids->name_starts);
    free(ids);
}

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

const char *id_name_fault(const char *name, size_t length)
{
    _Static_assert(READ_MAX_ID_BYTES == 4096, "the message below gives the limit");
    if (length == 0)
        return "is empty; give each edge two ids";
    if (length > READ_MAX_ID_BYTES)
        return "is longer than 4096 bytes; use shorter ids";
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
