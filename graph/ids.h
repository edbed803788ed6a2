/* The user's ids for a graph's dense vertex numbers. Immutable, so any thread may read them.
 * A reader numbers the vertices in the order of their ids, but those that an update adds come after
 * the rest, whatever their ids. */
#pragma once

#include "graph/id.h"
#include "graph/id_places.h"
#include "graph/work.h"

struct ids;

/* The ids first, first + 1, ..., in constant memory. NULL if the host is out of memory. */
struct ids *ids_range(int64_t first, uint32_t count);

/* With one empty run, for the caller to fill. */
struct ids *ids_new_undeclared(struct error *err);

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
bool ids_places(struct ids *ids, struct id_places *places, struct host_work work);

/* Returns `ids`, which now takes one more ids_free(). Any thread. */
struct ids *ids_retain(struct ids *ids);
/* Accepts NULL. Any thread; versions may go in any order. */
void ids_free(struct ids *ids);

#define NO_VERTEX UINT32_MAX

/* For each of `wanted`, which are a reader's, its vertex in `ids` or NO_VERTEX. Counted memory, or
 * NULL on failure. */
uint32_t *ids_find_all(const struct ids *ids, const struct ids *wanted, struct host_work work);

/* How many of `count` consecutive integers, from `first` on, are ids. In logarithmic time. */
uint32_t ids_count_in_range(const struct ids *ids, int64_t first, uint32_t count);
