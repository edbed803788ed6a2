/* Gives each distinct id a serial number, for many threads at once. The serials depend on timing;
 * numbering.c replaces them with vertex numbers that do not. */
#pragma once

#include "graph/ids.h"
#include "runtime/budget.h"

/* While a graph is read, each end of an edge is a token: an integer id below this bit stands for
 * itself, and any other id is its serial with this bit set. */
#define TOKEN_SERIAL 0x80000000U

struct dictionary;

/* One thread's pending lookups. Doing them in batches takes a lock once for many ids and lets their
 * cache misses overlap. */
struct lookups;

struct dictionary *dictionary_new(struct budget *budget, struct error *err);
void dictionary_free(struct dictionary *dictionary); /* Accepts NULL. */

/* Free with counted_free(). */
struct lookups *lookups_new(struct dictionary *dictionary, struct error *err);

/* Sets `*token` by the end of the next lookups_flush(). Copies a name, which must be a valid id. */
bool lookups_add(struct lookups *lookups, struct id id, uint32_t *token, struct error *err);
bool lookups_flush(struct lookups *lookups, struct error *err);

bool error_too_many_vertices(struct error *err);

/* The rest is for when all lookups are done. */

enum { DICTIONARY_SHARDS = 64 };
enum id_kind { ID_INTEGER, ID_NAME, ID_KINDS };

/* An integer is spelt in eight bytes, so that the ids of either kind are ordered as their bytes. */
struct __attribute__((packed)) id_record {
    uint32_t token;
    uint16_t length;
    uint8_t kind;
    char bytes[];
};

/* The records of a random subset of the ids, end to end. */
struct id_shard {
    char *records;
    size_t bytes;
    uint32_t counts[ID_KINDS];
};

int64_t integer_spelt(const char bytes[sizeof(int64_t)]);

uint32_t dictionary_size(const struct dictionary *dictionary);

/* Gives back the memory of the hash tables, and hands over the records for counted_free(). */
void dictionary_close(struct dictionary *dictionary, struct id_shard shards[DICTIONARY_SHARDS]);
