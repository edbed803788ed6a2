/* The stages that need no engine. A client's descriptor can stall, so each runs on a thread of its
 * own. Users share a limited number of those, and a job that flushes keeps its claim to one between
 * flushes, so that a stream is not refused halfway. Loop thread only. */
#pragma once

#include "server/jobs/job.h"

struct host_stages {
    size_t claims;
    size_t streams; /* Those of the claims that belong to admitted jobs. */
};

/* Starts STAGE_READ, STAGE_RESOLVE, STAGE_STORE or STAGE_WRITE, which ends by handing the job
 * back. On failure it sets job->failed. */
bool host_stage_start(struct host_stages *stages, struct job *job, enum job_stage stage);
/* Likewise starts a flush, within STAGE_ENGINE. `on_end` is called with the job. */
bool host_stage_flush(struct host_stages *stages, struct job *job, void (*on_end)(void *job));

/* Gives up the job's claim, if it has one. */
void host_stage_leave(struct host_stages *stages, struct job *job);
