/* Requests that follow an unfinished job. Loop thread only. */
#pragma once

#include "server/jobs/job.h"

/* Sends job.progress notifications to the job's own request until it ends. */
bool watch_progress(struct job *job, struct error *err);

/* Answers `request` with the job's status when it has ended, which may be at once. Obeys the
 * request's `progress` and `timeout_ms`. */
void watch_until_end(struct job *job, struct request *request);

/* For a job that has just ended. */
void watch_dismiss_all(struct job *job);
