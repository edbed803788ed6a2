/* A job whose graphs are only on the disk waits for them before it begins. Later requests may
 * change the names meanwhile, so it holds the versions that it found. Loop thread only. */
#pragma once

#include "server/jobs/job.h"

/* True if the job has to wait. Then `on_end` follows, with job->failed set if a graph could not be
 * had. Otherwise it can begin at once, unless job->failed is set. */
bool graph_wait_start(struct job *job, void (*on_end)(struct job *job));
/* Lets go of the versions, and stops waiting. Any job may call it, at any time. */
void graph_wait_release(struct job *job);

/* For begin(): as rights_acquire_graph() with the right to read, as of the job's place in order. */
struct version *job_acquire_graph(struct job *job, const char *name);
