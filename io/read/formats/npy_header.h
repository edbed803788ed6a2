/* The start of a .npy file: its magic, a version, and a Python dictionary that describes the array.
 */
#pragma once

#include "io/read/source/magic.h"
#include "io/read/text/row.h"

enum {
    NPY_MAGIC_BYTES = sizeof NPY_MAGIC - 1,
    NPY_LONGEST_DICTIONARY = 10000, /* NumPy's own limit. */
};

struct npy_type {
    struct field text; /* Such as <i8. */
    char kind;         /* NumPy's letter, such as 'i', 'u', 'f' or 'U'. */
    size_t bytes;      /* 0 where it is not known, as for Python objects. */
    bool swapped;      /* The byte order is not the host's. */
};

/* Its texts point into it, so it cannot be copied. */
struct npy_header {
    struct npy_type type; /* Zeroed for records. */
    char *fields;         /* For npy_next_field(); NULL unless the array holds records. */
    bool is_fortran;
    struct field shape;
    size_t axes;
    struct field extent_texts[2];
    uint64_t extents[2]; /* Of the first two axes, as declared. They stop at UINT64_MAX. */
    uint64_t offset;     /* Of the first item. */
    char dictionary[NPY_LONGEST_DICTIONARY + 1];
};

/* For a source whose magic has been read. */
bool read_npy_header(struct source *source, struct npy_header *header, struct error *err);

struct npy_field {
    struct field name; /* Empty for padding. */
    struct npy_type type;
};

/* Moves `*at` past a field of a record. Leaves it NULL after the last, when `field` is not set. */
bool npy_next_field(char **at, struct npy_field *field, struct error *err);

/* An integer of up to 64 bits, a float32 or a float64. */
bool npy_is_plain_number(const struct npy_type *type);
