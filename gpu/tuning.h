/* The thresholds of the GPU engine. They change speed, never answers. Tests shrink them so that
 * small graphs reach every kernel, and benchmarks sweep them. */
#pragma once

#include "runtime/error.h"

struct tuning {
#define THRESHOLD(name, ...) uint64_t name;
#include "gpu/thresholds.def"
};

/* The defaults, changed by `text`: NULL or "name=value,name=value". */
bool tuning_parse(struct tuning *tuning, const char *text, struct error *err);
/* The same, but from the present values. */
bool tuning_change(struct tuning *tuning, const char *text, struct error *err);
