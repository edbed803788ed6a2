/* The start of a .npy file: its magic, a version, and a Python dictionary that describes the array.
 */
#pragma once

#include "graph/read/source.h"

#define NPY_MAGIC "\x93NUMPY"
enum { NPY_MAGIC_BYTES = sizeof NPY_MAGIC - 1 };

struct npy_header {
    char kind; /* 'i', 'u' or 'f'. */
    size_t item_bytes;
    bool swapped;    /* The byte order is not the host's. */
    uint32_t count;  /* As declared, and at most MAX_ITEMS. */
    uint64_t offset; /* Of the first item. */
};

/* For a source whose magic has been read. Fails unless the array is a vector of numbers. */
bool read_npy_header(struct source *source, struct npy_header *header, struct error *err);
