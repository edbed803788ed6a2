/* gpu/copies.cuh, driven from C. Each function takes words to the card, adds 1 to each
 * there, and brings them back. */
#pragma once

#include "graph/model.h"

/* The copies are cut into ranges of these lengths, which add up to the words. */
bool add_one_staged(struct stream *stream, const uint32_t *from, uint32_t *to,
                    const uint64_t *lengths, size_t ranges, struct error *err);

/* Through pinned memory of `budget`. */
bool add_one_pinned(struct stream *stream, uint32_t *words, uint64_t count, struct budget *budget,
                    struct error *err);
