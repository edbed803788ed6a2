/* Arrow's IPC stream format, with a record batch for each block. Ids are int64, or utf8 if any is a
 * name. The first two fail only if memory is short. */
#pragma once

#include "io/write/block.h"

bool arrow_put_head(struct block *block, const struct table *table);
bool arrow_put_rows(struct block *block, const struct table *table, const struct chunk *chunk,
                    struct row_range range);
/* Writes at `at`, and returns the new end. */
char *arrow_put_tail(char *at);
