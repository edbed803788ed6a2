/* Bytes that one thread writes, and that several replies may then share on the loop thread. */
#pragma once

#include "runtime/budget.h"

struct text {
    char *bytes;
    size_t length, capacity;
    struct budget *budget; /* Counts the capacity; may be NULL. */
    size_t references;
};

/* An empty text with one reference, or NULL if memory is short. */
struct text *text_new(struct budget *budget);
struct text *text_hold(struct text *text);
/* Accepts NULL. */
void text_release(struct text *text);

/* Room for `bytes` after the end. The caller writes there, and adds to `length`. */
char *text_room(struct text *text, size_t bytes, struct error *err);
/* False if memory is short. */
bool text_append(struct text *text, const char *bytes, size_t length);
