/* A part of a script as the inline rows of a request: a row on each line, with its items apart by
 * spaces. An item such as "#7" is a JSON integer, and any other a string. */
#pragma once

#include "graph/ids.h"
#include "tests/fuzz/script.h"

struct inline_rows {
    const char **starts; /* [count] */
    uint64_t count;
};

/* Borrows `part`, up to its first NUL. */
struct inline_rows inline_rows_of(struct bytes part);
void inline_rows_free(struct inline_rows *rows);

/* The getters of io/read/read.h and io/read/values.h. */
bool inline_get_pair(void *rows, uint64_t index, struct id pair[2], struct error *err);
bool inline_get_edge_weight(void *rows, uint64_t index, double *weight, struct error *err);
bool inline_get_share(void *rows, uint64_t index, struct id *id, double *weight, struct error *err);
