/* libarchive inflates gzip without looking at its checksums, so a flipped bit would become another
 * graph. This watches the bytes that go in and come out, and makes the check. */
#pragma once

#include "graph/budget.h"

struct gzip_check;

struct gzip_check *gzip_check_new(struct budget *budget, struct error *err);
void gzip_check_free(struct gzip_check *check); /* Accepts NULL. */

/* Each takes every block of its side, in order. These fail only for want of memory. */
bool gzip_check_input(struct gzip_check *check, const void *block, size_t length,
                      struct error *err);
bool gzip_check_output(struct gzip_check *check, const void *bytes, size_t length,
                       struct error *err);

/* Once, after the last output: whether all of it is vouched for, up to the input's very end. */
bool gzip_check_passes(struct gzip_check *check);
