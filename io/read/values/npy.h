#pragma once

#include "io/read/source/source.h"
#include "io/read/values/numbers.h"

/* For a source whose magic has been read. On failure, free `array`. */
bool read_npy(struct source *source, struct number_options options, struct budget *budget,
              const struct control *control, struct number_array *array, struct error *err);
