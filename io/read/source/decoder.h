/* Turns text in an encoding that the user has named into UTF-8. One thread at a time. */
#pragma once

#include "io/read/source/blocks.h"

struct decoder;

/* Whether text in `encoding`, which may be NULL, needs a decoder. */
bool needs_decoding(const char *encoding);

/* The text is a few bytes at `start`, and then what `read` gives. NULL on failure. */
struct decoder *decoder_open(const char *encoding, const char *start, size_t length,
                             block_reader *read, void *context, struct budget *budget,
                             struct error *err);
void decoder_close(struct decoder *decoder); /* Accepts NULL. */

/* A block_reader. */
bool decoder_read(struct decoder *decoder, const void **bytes, size_t *length, struct error *err);
