/* The sizes that a file declares. They are only compared with what is found; nothing is allocated
 * by them. */
#pragma once

#include "io/read/text/row.h"

/* A number for a message. It may not fit in 64 bits. */
struct digits {
    char text[64];
};

struct digits digits_of(struct field count);

struct declared {
    uint64_t count; /* Stops at UINT64_MAX. */
    struct digits as_written;
    uint64_t line;
};

/* False unless the field is nothing but digits. */
bool field_to_declared(struct field field, uint64_t line, struct declared *declared);

/* Fails with ERR_TOO_LARGE if no graph can have so many. */
bool declared_vertices_fit(const struct declared *vertices, struct error *err);

/* Fails unless `found` is the count. `things` is a plural: "entries". */
bool declared_is_met(const struct declared *declared, uint64_t found, const char *things,
                     struct error *err);
