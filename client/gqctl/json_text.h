#pragma once

#include <jansson.h>

/* Writes `value` compactly, without a line feed. Unlike jansson, it gives a real its shortest exact
 * form (0.1, not 0.10000000000000001) and escapes every control character. */
void json_text_write(FILE *stream, json_t *value);

/* A finite real, in few digits but enough to read back the same. */
struct real_text {
    char text[32];
};
struct real_text json_text_real(double real);
