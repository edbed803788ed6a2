/* Inflates gzip with zlib. libarchive could, but it does not look at the checksums, so a flipped
 * bit would become another graph. Input that is not gzip passes through uncopied. */
#pragma once

#include "graph/read/layer.h"

struct gunzip;

/* NULL on failure. Reads nothing yet. */
struct gunzip *gunzip_open(block_reader *read, void *context, struct budget *budget,
                           struct error *err);
void gunzip_close(struct gunzip *gunzip); /* Accepts NULL. */

/* A block_reader. It reports the end only once every member has proved whole. */
bool gunzip_read(struct gunzip *gunzip, const void **bytes, size_t *length, struct error *err);

/* After the first read: whether the input is gzip. */
bool gunzip_inflates(const struct gunzip *gunzip);
