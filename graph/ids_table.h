/* The inside of `struct ids`, for the readers that fill it in. */
#pragma once

#include "graph/ids.h"

/* The arrays are counted memory. */
struct ids {
    uint32_t integer_count, name_count;
    int64_t *integers; /* NULL where they run on from `first` without a gap. */
    int64_t first;

    char *names;
    uint64_t *name_starts; /* One for each name and one for the end of the last. */
    size_t longest_name;

    bool declared; /* The input listed or counted its vertices: none may join. */
};

/* The id that `text` spells: an integer, or a name that points at `text`. */
struct id id_from_text(const char *text, size_t length);

/* Negative, zero or positive, by the order of vertices. Neither may be a name for an integer. */
int id_compare(struct id a, struct id b);
