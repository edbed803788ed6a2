/* Gives each distinct id a serial number, for many threads at once. The serials depend on timing;
 * numbering.c replaces them with vertex numbers that do not. */
#pragma once

#include "graph/budget.h"
#include "graph/ids.h"

/* While a graph is read, each end of an edge is a token: an integer id below this bit stands for
 * itself, and any other id is its serial with this bit set. */
#define TOKEN_SERIAL 0x80000000U

struct dictionary;

/* One thread's waiting questions. Asking in batches takes a lock once for many ids and lets their
 * cache misses overlap. */
struct lookups;

struct dictionary_entry {
    int64_t integer;
    const char *name; /* Terminated, and the dictionary's; NULL for an integer id. */
    uint32_t serial;
};

struct dictionary *dictionary_new(struct budget *budget, struct error *err);
void dictionary_free(struct dictionary *dictionary); /* Accepts NULL. */

/* Free with counted_free(). */
struct lookups *lookups_new(struct dictionary *dictionary, struct error *err);

/* Sets `*token` by the end of the next lookups_flush(). It and the name must last until then. */
bool lookups_add(struct lookups *lookups, struct id id, uint32_t *token, struct error *err);
bool lookups_flush(struct lookups *lookups, struct error *err);

/* These are for when no thread is asking any more. Listing ends lookups for good, since it gives
 * back the memory of the hash tables. */
uint32_t dictionary_size(const struct dictionary *dictionary);
void dictionary_list(struct dictionary *dictionary, struct dictionary_entry *entries);

bool error_too_many_vertices(struct error *err);
