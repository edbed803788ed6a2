/* Takes off gzip, xz or zstd, with the library's memory counted in a budget. libarchive could take
 * them off, but it allocates whatever window a file asks for, and it does not look at gzip's
 * checksums, so a flipped bit would become another graph. */
#pragma once

#include "io/read/source/blocks.h"

struct codec;
struct decompressor;

/* By the magic number at the start of an input; NULL if it has none of theirs. */
const struct codec *codec_for(const unsigned char *start, size_t length);

/* NULL on failure. Reads nothing yet. */
struct decompressor *decompressor_open(const struct codec *codec, block_reader *read, void *context,
                                       struct budget *budget, struct error *err);
void decompressor_close(struct decompressor *decompressor); /* Accepts NULL. */

/* A block_reader. Joined streams are read as one, and it reports the end only once every one has
 * proved whole. */
bool decompressor_read(struct decompressor *stream, const void **bytes, size_t *length,
                       struct error *err);
