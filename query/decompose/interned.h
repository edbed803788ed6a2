/* Items of one size, numbered as they come, and found again by the bytes that they begin with. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Ready once the two sizes are set and the rest is zeroed. Both are multiples of 8. */
struct interned {
    size_t key_bytes, item_bytes;
    char *items;
    uint32_t *slots; /* [2 * capacity]: one more than an item's number, or 0. */
    uint32_t count, capacity;
};

#define NOT_INTERNED UINT32_MAX

/* Valid until the next item is added. */
static inline void *interned_at(const struct interned *interned, uint32_t number)
{
    return interned->items + number * interned->item_bytes;
}

uint32_t interned_find(const struct interned *interned, const void *key);
/* Adds the key, followed by zeros, if it is new. NOT_INTERNED if the host has no memory. */
uint32_t interned_add(struct interned *interned, const void *key);
/* Leaves it ready and empty. */
void interned_free(struct interned *interned);
