/* Where the ends and the weights of the edges lie in a .npy file. */
#pragma once

#include "io/read/formats/npy_header.h"
#include "io/read/options.h"

enum { NPY_WEIGHT = 2, NPY_COLUMNS };

struct npy_column {
    struct npy_type type;
    uint64_t start; /* Of its first item, counted from the array's. */
};

struct npy_layout {
    struct npy_column columns[NPY_COLUMNS]; /* The source, the target and perhaps the weight. */
    size_t column_count;
    uint64_t edges, bytes; /* As declared. */
    size_t stride;         /* From one item of a column to its next. */
    bool by_columns;       /* Each column lies in one piece; otherwise each row does. */
    bool is_transposed;    /* What NumPy calls a column is an edge. */
};

bool find_npy_layout(const struct npy_header *header, const struct read_options *options,
                     struct npy_layout *layout, struct error *err);
