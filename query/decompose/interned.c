#include "query/decompose/interned.h"

#include "runtime/mix.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 32 };

/* The key's slot, or the empty one where it belongs. */
static uint32_t *slot_of(const struct interned *interned, const void *key)
{
    uint64_t hash = 0, mask = 2 * interned->capacity - 1;
    for (size_t at = 0; at < interned->key_bytes; at += sizeof hash) {
        uint64_t word;
        memcpy(&word, (const char *)key + at, sizeof word);
        hash = (hash << 23 | hash >> 41) + word * UINT64_C(0x9e3779b97f4a7c15);
    }
    for (hash = mix_bits(hash);; hash++) {
        uint32_t *slot = &interned->slots[hash & mask];
        if (!*slot || memcmp(interned_at(interned, *slot - 1), key, interned->key_bytes) == 0)
            return slot;
    }
}

static bool grow(struct interned *interned)
{
    size_t capacity = interned->capacity ? 2 * interned->capacity : FIRST_CAPACITY;
    char *items = realloc(interned->items, capacity * interned->item_bytes);
    if (!items)
        return false;
    interned->items = items;
    uint32_t *slots = calloc(2 * capacity, sizeof *slots);
    if (!slots)
        return false;
    free(interned->slots);
    interned->slots = slots;
    interned->capacity = (uint32_t)capacity;
    for (uint32_t number = 0; number < interned->count; number++)
        *slot_of(interned, interned_at(interned, number)) = number + 1;
    return true;
}

uint32_t interned_find(const struct interned *interned, const void *key)
{
    return interned->count ? *slot_of(interned, key) - 1 : NOT_INTERNED;
}

uint32_t interned_add(struct interned *interned, const void *key)
{
    if (interned->count == interned->capacity && !grow(interned))
        return NOT_INTERNED;
    uint32_t *slot = slot_of(interned, key);
    if (!*slot) {
        char *item = interned_at(interned, interned->count);
        memcpy(item, key, interned->key_bytes);
        memset(item + interned->key_bytes, 0, interned->item_bytes - interned->key_bytes);
        *slot = ++interned->count;
    }
    return *slot - 1;
}

void interned_free(struct interned *interned)
{
    free(interned->items);
    free(interned->slots);
    *interned = (struct interned){interned->key_bytes, interned->item_bytes};
}
