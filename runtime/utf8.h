#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Bytes in the well-formed character at the start of `text`, or 0 if there is none. */
size_t utf8_character_length(const char *text, size_t length);

bool utf8_valid(const char *text, size_t length);
