/* One value as people read it. */
#pragma once

#include <jansson.h>

/* Writes the value of `key`, which may be NULL for an absent one, and returns the columns it takes.
 * With a NULL stream it only measures. */
size_t cell_write(FILE *stream, const char *key, json_t *value);
