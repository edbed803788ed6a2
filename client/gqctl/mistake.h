/* Shows where a pattern went wrong. */
#pragma once

#include <stdio.h>

/* If the daemon's `message` gives a place in `pattern`, writes that line with a mark beneath it. */
void mistake_point_out(FILE *stream, const char *pattern, const char *message);
