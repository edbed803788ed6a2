/* Names in text formats. The functions write at `at` and return the new end. */
#pragma once

#include "graph/ids.h"

char *put_json_string(char *at, struct id name);
/* These two quote a name that graph.load would not read back bare. A spreadsheet would run a name
 * that starts like a formula, so in CSV an apostrophe goes before it, and `*escaped` counts it. */
char *put_csv_string(char *at, struct id name, uint64_t *escaped);
char *put_tsv_string(char *at, struct id name);
/* For a field, not empty, that one of those has written from `start` to `end`. */
char *ensure_quoted(char *start, char *end);
