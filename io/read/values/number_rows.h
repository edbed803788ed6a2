#pragma once

#include "io/read/text/head.h"
#include "io/read/values/numbers.h"

/* Reads numbers from a filled head to the end of the text, typed as by read_numbers(). On failure,
 * free `array`. */
bool read_number_rows(struct head *head, const enum number_type *wanted,
                      const struct control *control, struct number_array *array, struct error *err);
