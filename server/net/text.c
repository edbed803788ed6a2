#include "server/net/text.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_CAPACITY = 256 };

struct text *text_new(struct budget *budget)
{
    struct text *text = malloc(sizeof *text);
    if (text)
        *text = (struct text){.budget = budget, .references = 1};
    return text;
}

struct text *text_hold(struct text *text)
{
    text->references++;
    return text;
}

void text_release(struct text *text)
{
    if (!text || --text->references)
        return;
    if (text->budget)
        budget_give(text->budget, text->capacity);
    free(text->bytes);
    free(text);
}

static bool grow(struct text *text, size_t needed, struct error *err)
{
    size_t capacity = needed < LEAST_CAPACITY ? LEAST_CAPACITY : needed + needed / 2;
    size_t added = capacity - text->capacity;
    if (text->budget && !budget_take(text->budget, added, "the reply", err))
        return false;
    char *bytes = realloc(text->bytes, capacity);
    if (!bytes) {
        if (text->budget)
            budget_give(text->budget, added);
        return error_no_host_memory(err);
    }
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

char *text_room(struct text *text, size_t bytes, struct error *err)
{
    size_t needed = text->length + bytes;
    bool fits = text->bytes && needed <= text->capacity;
    return fits || grow(text, needed, err) ? text->bytes + text->length : NULL;
}

bool text_append(struct text *text, const char *bytes, size_t length)
{
    struct error ignored;
    char *room = text_room(text, length, &ignored);
    if (!room)
        return false;
    memcpy(room, bytes, length);
    text->length += length;
    return true;
}
