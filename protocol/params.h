/* Checks a request's parameters against the method table, and reads them afterwards. */
#pragma once

#include "protocol/methods.h"

#include <jansson.h>

/* `params` is an object, or NULL for none. On failure `why` names the parameter, what was given
 * and what is wanted. A null value counts as absent. A {"fd": N} must have N below `fds`. The time
 * taken does not grow with the length of an array. */
bool params_check(const struct method *method, const json_t *params, char *why, size_t why_size);

/* For checked parameters. Each gives NULL or the fallback for an absent or null one. */
json_t *param_value(const json_t *params, const char *name);
const char *param_string(const json_t *params, const char *name);
int64_t param_integer(const json_t *params, const char *name, int64_t fallback);
double param_real(const json_t *params, const char *name, double fallback);
bool param_flag(const json_t *params, const char *name);
/* The word's position in `words`, which ends with NULL. */
int param_word(const json_t *params, const char *name, const char *const *words, int fallback);
/* The N of {"fd": N}, or -1 if the parameter is anything else. */
int param_descriptor(const json_t *params, const char *name);
/* The position of `word` among `choices`, which end with NULL; -1 if it is none of them. */
int choice_index(const char *word, const char *const *choices);
/* Whether it is {"memory": true}. */
bool param_is_memory(const json_t *params, const char *name);
/* How many descriptors it takes from that one on: its `parts`, or 1. For anything else, 0. */
int param_parts(const json_t *params, const char *name);

/* The table of the result, or NULL if this request has none. */
const struct result_table *method_table(const struct method *method, const json_t *params);
/* Whether any rows would be a listing, which has no total before its end. */
bool method_lists(const struct method *method, const json_t *params);
