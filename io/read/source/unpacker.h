/* Takes off one wrapping of the input: a compression, or an archive with one graph in it.
 * Bytes that have no such wrapping pass through uncopied. One thread at a time. */
#pragma once

#include "io/read/source/blocks.h"

struct unpacker;

/* Fails on more than `max_unpacked` bytes, unless that is 0. */
bool check_unpacked(uint64_t bytes, uint64_t max_unpacked, struct error *err);

/* A wrapping that holds more than that is refused. The memory for taking it off is counted in
 * `budget`. NULL on failure. */
struct unpacker *unpacker_open(enum wrapping kind, block_reader *read, void *context,
                               uint64_t max_unpacked, struct budget *budget, struct error *err);
void unpacker_close(struct unpacker *unpacker); /* Accepts NULL. */

/* Whether there was a wrapping to take off. */
bool unpacker_unwraps(const struct unpacker *unpacker);

/* The path of the archive's file that is being read; empty if there is no archive. */
const char *unpacker_member(const struct unpacker *unpacker);

/* For an archive whose file could not be used, for the reason `err`. If that file proves to belong
 * to a later one (see members.h), moves on to that. Otherwise it may give a better `err`. */
bool unpacker_move_on(struct unpacker *unpacker, struct error *err);

/* A block_reader. It reports the end only once the wrapping has proved whole and held nothing else
 * that could be the graph. After a failure it gives that failure again. */
bool unpacker_read(void *unpacker, const void **bytes, size_t *length, struct error *err);
