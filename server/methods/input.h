/* What the jobs that read a client's data have in common. */
#pragma once

#include "graph/read/read.h"
#include "server/jobs/job.h"

/* On the loop. True as well if the parameter is absent or is no descriptor. */
bool input_check_readable(struct job *job, const char *parameter);

/* The request keeps the descriptor. Its `fd` is -1 if the parameter is none. */
struct descriptor input_descriptor(const struct job *job, const char *parameter);

enum choice input_choice(const json_t *params, const char *name);

/* False unless `value` is an integer or a string, which `id` then borrows. */
bool input_id(const json_t *value, struct id *id);
