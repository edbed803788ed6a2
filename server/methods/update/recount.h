/* Counts a version's triangles in full, for an update that has no total to start from. */
#pragma once

#include "server/jobs/job.h"

/* A zeroed value is ready. */
struct recount {
    struct run *run;
};

/* As bytes() and step() of struct job_type, on job->version. STEP_DONE sets `*total`. */
uint64_t recount_bytes(const struct job *job);
enum step recount_step(struct recount *recount, struct job *job, struct stream *stream,
                       uint64_t *total);
