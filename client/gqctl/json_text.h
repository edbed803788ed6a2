#pragma once

#include <jansson.h>

/* Writes `value` as one line of compact JSON. jansson would write 0.1 as 0.10000000000000001 and
 * let C1 controls through to a terminal, and it measured nearly twice as slow on rows of integers.
 */
void json_text_write(FILE *stream, json_t *value);
