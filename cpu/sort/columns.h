/* Keys of any type, with their first positions beside them if those are wanted.
 *
 * Keys are never rewritten. The sorts compare ordinals, which they work out from a key's bits each
 * time: a few instructions, which spare two passes and let keys that tie keep different bits. */
#pragma once

#include "jobs/sort/sort.h"

#include <string.h>

struct key_format {
    bool wide, real, zeros_tie;
    uint64_t sign, infinity;
    uint64_t flip; /* The bits that are inverted last, for the sign and the direction. */
};

struct columns {
    struct key_format format;
    void *keys;
    uint32_t *positions; /* Or NULL. */
};

struct item {
    uint64_t bits;
    uint32_t position; /* 0 where there are none. */
};

static inline uint64_t ordinal_of(const struct key_format *format, uint64_t bits)
{
    if (!format->real)
        return bits ^ format->flip;
    uint64_t magnitude = bits & (format->sign - 1);
    if (magnitude > format->infinity)
        return format->sign | (format->sign - 1);
    if (magnitude == 0 && format->zeros_tie)
        return format->flip;
    return bits ^ (-(uint64_t)(bits != magnitude) & (format->sign - 1)) ^ format->flip;
}

static inline struct item item_at(const struct columns *columns, uint64_t index)
{
    return (struct item){columns->format.wide ? ((const uint64_t *)columns->keys)[index]
                                              : ((const uint32_t *)columns->keys)[index],
                         columns->positions ? columns->positions[index] : 0};
}

static inline uint64_t ordinal_at(const struct columns *columns, uint64_t index)
{
    return ordinal_of(&columns->format, item_at(columns, index).bits);
}

static inline void item_put(const struct columns *columns, uint64_t index, struct item item)
{
    if (columns->format.wide)
        ((uint64_t *)columns->keys)[index] = item.bits;
    else
        ((uint32_t *)columns->keys)[index] = item.bits;
    if (columns->positions)
        columns->positions[index] = item.position;
}

static inline size_t columns_key_bytes(const struct columns *columns)
{
    return columns->format.wide ? sizeof(uint64_t) : sizeof(uint32_t);
}

static inline void columns_copy(const struct columns *to, const struct columns *from,
                                uint64_t begin, uint64_t end)
{
    size_t size = columns_key_bytes(to);
    memcpy((char *)to->keys + begin * size, (char *)from->keys + begin * size,
           (end - begin) * size);
    if (to->positions && from->positions)
        memcpy(to->positions + begin, from->positions + begin,
               (end - begin) * sizeof *to->positions);
}
