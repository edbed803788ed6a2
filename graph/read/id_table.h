/* The inside of `struct ids`, for the readers that fill it in. */
#pragma once

#include "graph/ids.h"

/* The arrays are counted memory, and ids_free() frees them. */
struct ids {
    uint32_t integer_count;
    int64_t *integers; /* NULL where they run on from `first` without a gap. */
    int64_t first;

    char *names;
    uint64_t *name_starts; /* One for each name and one for the end of the last. */
    size_t longest_name;
};

/* The id that `text` spells: an integer, or a name that points at `text`. */
struct id id_from_text(const char *text, size_t length);

/* What keeps a name from being an id, as the end of a sentence about it, or NULL. */
const char *id_name_fault(const char *name, size_t length);
