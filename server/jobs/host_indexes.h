/* Frees the indexes that out-of-core graphs keep in host memory, when that is short. They go
 * through the cleanup queue, after which admission reviews its jobs again. Loop thread only. */
#pragma once

#include "graph/out_of_core/graph.h"
#include "server/jobs/job.h"
#include "server/jobs/mover.h"

/* A job type's host_bytes(), for a job that may cut its graph into blocks. */
uint64_t host_indexes_guess(const struct job *job, int job_id);

/* Takes one step towards the job's host_bytes(). True if it is worth waiting for the cleanup. */
bool host_indexes_make_room(struct job *job);

/* For a job that has ended. All idle ones go if it failed for lack of host memory, and one graph's
 * if too little is left for requests, input and tables. */
void host_indexes_review(const struct job *job, const struct mover *mover);
