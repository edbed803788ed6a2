/* Turns text in an encoding that the user has named into UTF-8. One thread at a time. */
#pragma once

#include "io/read/source/blocks.h"

struct decoder;

/* Whether text in `encoding`, which may be NULL, needs a decoder. */
bool needs_decoding(const char *encoding);

/* The text is a few bytes at `start`, and then `input`. NULL on failure. */
struct decoder *decoder_open(const char *encoding, const char *start, size_t length,
                             struct blocks input, struct budget *budget, struct error *err);
void decoder_close(struct decoder *decoder); /* Accepts NULL. */

/* A block_reader. */
bool decoder_read(void *decoder, const void **bytes, size_t *length, struct error *err);
