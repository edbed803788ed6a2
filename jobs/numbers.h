/* A parameter that is an array of numbers, inline or in a file. */
#pragma once

#include "io/read/values.h"
#include "jobs/driver.h"

/* In the read stage. The array has the options' type; without one, inline numbers are typed as
 * read_numbers() types text. Among them may be the strings "nan", "inf" and "-inf", and integers in
 * decimal. Free `array` even after a failure. */
bool numbers_of_input(struct job_context *context, int input, struct number_options options,
                      struct number_array *array);
