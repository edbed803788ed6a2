/* What a reply says beside its answer: warnings, the rows that were passed over, the cells that
 * were escaped, and where a pattern went wrong. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Writes those of a result to standard error. A program finds them in the JSON too, but a person
 * needs them once, so with `takes_them_out` they leave `result`. */
void remarks_show(json_t *result, bool takes_them_out);

/* If the daemon's `message` gives a place in `pattern`, writes that line with a mark beneath it. */
void mistake_point_out(FILE *stream, const char *pattern, const char *message);
