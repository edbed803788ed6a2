/* Reads overrides of thresholds, such as GQD_TUNING. */
#pragma once

#include "runtime/error.h"

struct tunable {
    const char *name; /* NULL ends a list. */
    uint64_t *value, min, max;
};

enum unknown_names { REFUSE_UNKNOWN, SKIP_UNKNOWN };

/* Sets the values that `text` names. It is NULL or "name=value,name=value". */
bool tunables_read(const struct tunable *tunables, const char *text, enum unknown_names unknown,
                   struct error *err);
