/* Takes off one wrapping of the input: a compression, or an archive with one graph in it.
 * Bytes that have no such wrapping pass through uncopied. One thread at a time. */
#pragma once

#include "io/read/source/blocks.h"

struct layer;

/* A wrapping that holds more than `max_unpacked` bytes is refused, unless that is 0. The
 * memory for taking it off is counted in `budget`. NULL on failure. */
struct layer *layer_open(enum layer_kind kind, block_reader *read, void *context,
                         uint64_t max_unpacked, struct budget *budget, struct error *err);
void layer_close(struct layer *layer); /* Accepts NULL. */

/* Whether there was a wrapping to take off. */
bool layer_unwraps(const struct layer *layer);

/* The path of the archive's file that is being read; empty if there is no archive. */
const char *layer_member(const struct layer *layer);

/* For an archive whose file could not be used, for the reason `err`. If that file proves to belong
 * to a later one (see members.h), moves on to that. Otherwise it may give a better `err`. */
bool layer_move_on(struct layer *layer, struct error *err);

/* A block_reader. It reports the end only once the wrapping has proved whole and held nothing else
 * that could be the graph. After a failure it gives that failure again. */
bool layer_read(void *layer, const void **bytes, size_t *length, struct error *err);
