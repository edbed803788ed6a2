/* The bytes of an input with its compression and archive taken off. Reports how much of the input
 * has been read, and fails once the job is stopped. */
#pragma once

#include "runtime/budget.h"
#include "runtime/descriptor.h"
#include "runtime/mapped.h"

struct source;

/* NULL on failure. */
struct source *source_open(const struct descriptor *input, struct budget *budget,
                           struct control *control, struct error *err);
void source_close(struct source *source); /* Accepts NULL. */

/* The size of a plain regular file, whose parts can be read at once; otherwise 0. */
uint64_t source_seekable_size(const struct source *source);

/* Fills `buffer` from `offset`; `*length` is short only at the end. Where the source is not
 * seekable, calls must come one at a time and each start where the last one ended. */
bool source_read(struct source *source, uint64_t offset, char *buffer, size_t capacity,
                 size_t *length, struct error *err);

/* In place of reading a seekable source from `offset` to its end. False if it must be read. */
bool source_map(const struct source *source, uint64_t offset, struct mapped *mapped);

/* For a format that compresses parts of itself: fails if they may not unpack to so much in all. */
bool source_may_unpack(const struct source *source, uint64_t bytes, struct error *err);

/* From now on, gives UTF-8 from the start of the text, and is not seekable. `start` is all that has
 * been read. */
bool source_decode(struct source *source, const char *encoding, const char *start, size_t length,
                   struct error *err);

/* The path of the archive's file that is being read, cut to fit and as UTF-8; or empty. */
void source_name_member(const struct source *source, char *name, size_t capacity);

/* An archive is read as a stream, so a side file (see members.h) is read as the graph until its
 * real graph turns up, which fails the reading. After the failure `err`, this is true if that has
 * happened, and the source then starts with the real graph. Otherwise it may give a better `err`.
 */
bool source_move_on(struct source *source, struct error *err);

/* After the last read: fails if a file changed meanwhile, and leaves its position at its end. */
bool source_finish(struct source *source, struct error *err);

/* Text that made no sense may come from a damaged wrapping or from the wrong file of several.
 * Reads on, and replaces `err` if it finds such a cause. */
void source_explain(struct source *source, struct error *err);
