/* What `output`, `output_format` and `output_compression` ask for. */
#pragma once

#include "io/write/encoding.h"
#include "protocol/extensions.h"
#include "server/jobs/job.h"

/* On the loop: checks them, and for an output to memory gives the request its parcel. */
bool output_check(struct job *job);

/* On the loop: the format that is `given`, or else that of the output's name. NULL if the name
 * promises what cannot be written. */
const char *output_choose_format(struct job *job, enum output_kind kind, const char *given);

/* These are for a request that has passed. `name` is a value of `output_format`. */
enum table_format output_format_named(const char *name, const struct table *table);
enum table_format output_format(const json_t *params, const struct table *table);
enum compression output_compression(const json_t *params);
