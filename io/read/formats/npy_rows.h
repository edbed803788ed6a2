/* Turns the items of a .npy array into edges. */
#pragma once

#include "io/read/collect/collection.h"
#include "io/read/formats/npy_layout.h"

struct npy_rows {
    const struct npy_layout *layout;
    const struct read_options *options;
    uint64_t first; /* In the array. */
    size_t count;
    char *items[NPY_COLUMNS]; /* Of the first row. They are written over. */
};

bool collect_npy_rows(const struct npy_rows *rows, struct collector *collector, struct error *err);
