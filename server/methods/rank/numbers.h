/* A parameter that is an array of numbers, inline or in a file. */
#pragma once

#include "graph/read/values.h"
#include "server/jobs/job.h"

/* In the read stage. Inline numbers are typed as read_numbers() types text. Among them may be the
 * strings "nan", "inf" and "-inf", and integers in decimal. Free `array` even after a failure. */
bool numbers_of_parameter(struct job *job, const char *parameter, struct number_array *array);
