#include "graph/counted.h"
#include "graph/ids_table.h"

#include <stdlib.h>
#include <string.h>

enum { INT64_DIGITS = 19 };

struct ids *ids_range(int64_t first, uint32_t count)
{
    struct ids *ids = malloc(sizeof *ids);
    if (ids)
        *ids = (struct ids){.integer_count = count, .first = first, .declared = true};
    return ids;
}

struct id ids_get(const struct ids *ids, uint32_t vertex)
{
    if (vertex < ids->integer_count)
        return (struct id){.integer = ids->integers ? ids->integers[vertex] : ids->first + vertex};
    const uint64_t *start = &ids->name_starts[vertex - ids->integer_count];
    return (struct id){.name = ids->names + start[0], .length = start[1] - start[0]};
}

bool ids_find(const struct ids *ids, struct id id, uint32_t *vertex)
{
    if (id.name)
        id = id_from_text(id.name, id.length);
    if (!id.name && !ids->integers) {
        uint64_t place = (uint64_t)id.integer - (uint64_t)ids->first;
        if (place < ids->integer_count)
            *vertex = (uint32_t)place;
        return place < ids->integer_count;
    }
    for (uint32_t low = 0, high = ids->integer_count + ids->name_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        int order = id_compare(id, ids_get(ids, middle));
        if (order == 0) {
            *vertex = middle;
            return true;
        }
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return false;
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

int id_compare(struct id a, struct id b)
{
    if (!a.name && !b.name)
        return (a.integer > b.integer) - (a.integer < b.integer);
    if (!a.name || !b.name)
        return a.name ? 1 : -1;
    int order = memcmp(a.name, b.name, a.length < b.length ? a.length : b.length);
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

bool id_starts_like_formula(struct id name)
{
    size_t blanks = 0;
    while (blanks + 1 < name.length && name.name[blanks] == ' ')
        blanks++;
    return name.length && strchr("=+-@\t\r\n", name.name[blanks]);
}
