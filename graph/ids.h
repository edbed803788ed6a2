/* The user's ids for a graph's dense vertex numbers. Immutable, so any thread may read them.
 *
 * An id is its exact text. Text that is the plain decimal form of a signed 64-bit integer (no
 * leading zero or plus sign, not "-0") is an integer id; all else is a name. Vertices are numbered
 * in the order of their ids: integers by value, then names by their bytes. */
#pragma once

#include "graph/error.h"

struct ids;

struct id {
    const char *name; /* Valid UTF-8 without NUL, not terminated; NULL for an integer id. */
    size_t length;
    int64_t integer;
};

/* The ids first, first + 1, ..., in constant memory. NULL if the host is out of memory. */
struct ids *ids_range(int64_t first, uint32_t count);

struct id ids_get(const struct ids *ids, uint32_t vertex);

/* False if no vertex has this id. A name whose text is an integer is that integer. */
bool ids_find(const struct ids *ids, struct id id, uint32_t *vertex);

/* Bytes in the longest name; 0 if every id is an integer. */
size_t ids_longest_name(const struct ids *ids);

/* Accepts NULL. Returns the table's memory to the budget that it was read under. */
void ids_free(struct ids *ids);

/* Whether a spreadsheet would run this name, so that in CSV an apostrophe must go before it. */
bool id_starts_like_formula(struct id name);
