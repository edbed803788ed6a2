#pragma once

#include "io/read/source/magic.h"
#include "io/read/values/numbers.h"

/* Reads an Arrow table of one column. On failure, free `array`. */
bool read_arrow_numbers(struct source *source, const struct magic *magic, struct budget *budget,
                        struct control *control, struct number_array *array, struct error *err);
