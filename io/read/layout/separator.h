#pragma once

#include "io/read/layout/sample.h"

/* Passes over a first line such as "sep=;", with which Excel is told the separator. */
bool take_separator_line(struct lines *lines, char *separator);

/* Samples `lines` with the separator that is `given`, or if that is NULL the one that splits them
 * best. */
bool sample_with_separator(struct sample *sample, const struct table_kind *kind,
                           const struct lines *lines, const char *given, struct error *err);

/* For messages: "tabs", "blanks" or the character in quotes. */
struct quoted separator_name(char separator);
