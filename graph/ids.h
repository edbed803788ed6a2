/* The user's ids for a graph's dense vertex numbers. Immutable, so any thread may read them.
 *
 * An id is its exact text. Text that is the plain decimal form of a signed 64-bit integer (no
 * leading zero or plus sign, not "-0") is an integer id; all else is a name. Ids are ordered:
 * integers by value, then names by their bytes. A reader numbers the vertices in that order, but
 * those that an update adds come after the rest, whatever their ids. */
#pragma once

#include "graph/id_places.h"
#include "runtime/budget.h"
#include "runtime/control.h"

struct ids;

struct id {
    const char *name; /* Valid UTF-8 without NUL, not terminated; NULL for an integer id. */
    size_t length;
    int64_t integer;
};

/* The ids first, first + 1, ..., in constant memory. NULL if the host is out of memory. */
struct ids *ids_range(int64_t first, uint32_t count);

uint32_t ids_count(const struct ids *ids);

struct id ids_get(const struct ids *ids, uint32_t vertex);

/* False if no vertex has this id. A name whose text is an integer is that integer. */
bool ids_find(const struct ids *ids, struct id id, uint32_t *vertex);

/* How many names start with this text. */
uint32_t ids_count_starting(const struct ids *ids, const char *start, size_t length);

/* Bytes in the longest name; 0 if every id is an integer. */
size_t ids_longest_name(const struct ids *ids);

/* Whether every vertex's place is its number. Never blocks. */
bool ids_are_in_order(const struct ids *ids);

/* The places last as long as `ids`. Unless the ids are in order, the first call takes time linear
 * in the vertices and other callers wait for it, so this is not for the loop thread. If that call
 * fails, the next tries again. */
bool ids_places(struct ids *ids, struct budget *budget, const struct control *control,
                struct id_places *places, struct error *err);

/* Returns `ids`, which now takes one more ids_free(). Any thread. */
struct ids *ids_retain(struct ids *ids);
/* Accepts NULL. Any thread; versions may go in any order. */
void ids_free(struct ids *ids);

/* Whether a spreadsheet would run this name, so that in CSV an apostrophe must go before it.
 * Apostrophes at its start are passed over, so the answer is the same once it has one more, and
 * taking one off every cell for which this holds gives the names back. */
bool id_starts_like_formula(struct id name);
