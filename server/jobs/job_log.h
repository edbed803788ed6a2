/* One line of the log for each job that ends. The loop only copies the facts, and another thread
 * formats and writes them. When that falls behind, lines are dropped and their number is logged.
 * Call these from the loop thread. */
#pragma once

#include "server/jobs/job.h"

struct job_log;

/* NULL on failure. */
struct job_log *job_log_open(struct error *err);
/* Writes what remains, unless the log has stalled. Accepts NULL. */
void job_log_close(struct job_log *log);

/* For a job that has just ended, and still has its request. */
void job_log_add(struct job_log *log, const struct job *job);
