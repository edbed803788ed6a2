/* The bytes of an input with its compression and archive taken off. Reports how much of the input
 * has been read, and fails once the job is stopped. */
#pragma once

#include "graph/budget.h"
#include "graph/descriptor.h"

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

/* After the last read: fails if a file changed meanwhile, and leaves its position at its end. */
bool source_finish(struct source *source, struct error *err);

/* Text that made no sense may come from a damaged wrapping or from the wrong file of several.
 * Reads on, and replaces `err` if it finds such a cause. */
void source_explain(struct source *source, struct error *err);
