/* The one driver of the jobs in jobs/table.h. */
#pragma once

#include "jobs/driver.h"
#include "server/jobs/job.h"

/* Loop thread only. */
const struct job_type *compute_job_type(enum job_id id);

/* One of the job's versions, as the code in jobs/ sees it. Zeroed if that is NULL. */
struct job_graph compute_graph(struct job *job, struct version *version);
