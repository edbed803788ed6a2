#pragma once

#include "graph/read/read.h"
#include "graph/read/sample.h"

/* Samples `lines` with the separator that the user gave, or else with the one that they bear out.
 */
bool sample_with_separator(struct sample *sample, const struct lines *lines,
                           const struct read_options *options, struct error *err);

/* For messages: "tabs", "blanks" or the character in quotes. */
struct quoted separator_name(char separator);
