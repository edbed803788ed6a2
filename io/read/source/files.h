/* An input that is a regular file, or several whose bytes follow one another, read by position.
 * Each counts from where its descriptor stood. */
#pragma once

#include "runtime/budget.h"
#include "runtime/descriptor.h"
#include "runtime/mapped.h"

struct files;

/* Free with counted_free(). A pipe or the like gives files of size 0, but is refused as a part. */
struct files *files_open(const struct descriptor *input, struct budget *budget, struct error *err);

/* As it was when they were opened. */
uint64_t files_size(const struct files *files);

/* Any thread. `*length` is short only at the end. */
bool files_read(const struct files *files, uint64_t offset, char *buffer, size_t capacity,
                size_t *length, struct error *err);

/* All from `offset` on, if mapped_add() takes every part. Otherwise `mapped` is left zeroed. */
bool files_map(const struct files *files, uint64_t offset, struct mapped *mapped);

/* Leaves each descriptor at its end, and fails if a file has changed size. */
bool files_finish(const struct files *files, struct error *err);
