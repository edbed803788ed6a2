/* The ids of many vertices at once. They lie all over memory, and fetched together they wait for it
 * at the same time. */
#pragma once

#include "graph/ids.h"

/* Also starts to fetch the names' text. */
void ids_get_many(const struct ids *ids, const uint32_t *vertices, size_t count, struct id *out);

/* For ids that are all integers. Writes an int64_t every `stride` bytes, at any alignment. */
void ids_get_integers(const struct ids *ids, const uint32_t *vertices, size_t count, char *out,
                      size_t stride);
