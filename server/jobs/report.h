/* A job as JSON. Loop thread only. Each gives a new reference, or NULL if memory is short. */
#pragma once

#include "server/jobs/job.h"

/* Adds what every job's result has: the engine, the version and the timing. */
json_t *report_complete_result(const struct job *job, json_t *result);

json_t *report_progress(const struct job *job);
/* As job.status, without the result. */
json_t *report_summary(const struct job *job);
struct result report_status(const struct job *job);
