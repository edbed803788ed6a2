/* The descriptors that a request brings for a job to read. */
#pragma once

#include "jobs/input.h"
#include "server/jobs/job.h"

/* On the loop. True as well if the parameter is absent or is no descriptor. */
bool input_check_readable(struct job *job, const char *parameter);

/* The request keeps the descriptor. Its `fd` is -1 if the parameter is none. */
struct descriptor input_descriptor(const struct job *job, const char *parameter);
