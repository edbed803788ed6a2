/* What snapshots and log records are made of. A field is an array of bytes whose length its reader
 * already knows. It is stored in pieces, each followed by its checksum, so that several threads
 * can work on one field. docs/storage.md gives the format, which later releases must go on reading.
 *
 * Bytes that are wrong, and calls that the system refuses, fail as ERR_STORAGE with a message that
 * names no file. */
#pragma once

#include "graph/work.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "arrays are stored as they lie in memory");

enum { PIECE_BYTES = 1 << 20 };

enum fields_medium { FIELDS_MEASURED, FIELDS_IN_FILE, FIELDS_IN_MEMORY };

/* A place to read or write at. Writing to FIELDS_MEASURED only advances `offset`. */
struct fields {
    enum fields_medium medium;
    int fd;
    unsigned char *memory;
    uint64_t offset;
    uint64_t end;  /* Of what there is to read. */
    uint64_t salt; /* Goes into each checksum. */
    bool ignores_checksums;
    struct host_work work;
};

bool fields_put(struct fields *fields, const void *from, uint64_t bytes);
/* Fills `into` with the next `bytes` of a field: a whole piece, or all that is left. */
typedef void piece_maker(void *context, void *into, size_t bytes);
/* For a field that is nowhere in memory as a whole. */
bool fields_put_made(struct fields *fields, piece_maker *make, void *context, uint64_t bytes);
/* A field may also be read as several, of PIECE_BYTES each and then the rest. */
bool fields_get(struct fields *fields, void *into, uint64_t bytes);

/* Whether that many items could follow. Ask before allocating for a count that was read. */
bool fields_expect(const struct fields *fields, uint64_t count, size_t item_bytes);
/* The next field in counted memory, or NULL. */
void *fields_take(struct fields *fields, uint64_t count, size_t item_bytes);
/* Passes over the next field, and gives a place to read it from. */
bool fields_set_aside(struct fields *fields, uint64_t count, size_t item_bytes,
                      struct fields *field);
bool fields_expect_end(const struct fields *fields);

/* Returns `holds`; if that is false, the bytes are damaged in the way that `fault` says. */
bool fields_require(const struct fields *fields, bool holds, const char *fault);
