/* Text for a terminal. LC_CTYPE must be UTF-8. */
#pragma once

#include <stdio.h>

/* Writes `text` with control characters and bytes that are not UTF-8 escaped, and returns the
 * columns it takes. With a NULL stream it only measures. */
size_t text_write(FILE *stream, const char *text, size_t length);

/* A size or a time, in the first unit that keeps the number short. */
struct amount {
    char text[32];
};

struct amount amount_of_bytes(double bytes);
struct amount amount_of_ms(double ms);
