/* The value of one item in a list of tunings, "name=value,...". */
#pragma once

#include "runtime/error.h"

/* Reads the number at `digits`, which ends at a comma or with the text. `name` is for the error. */
bool tuning_value_read(const char *digits, const char *name, uint64_t min, uint64_t max,
                       uint64_t *value, struct error *err);
