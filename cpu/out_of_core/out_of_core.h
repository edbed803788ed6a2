/* The CPU can read an out-of-core graph where it lies, so it needs no blocks. The ordinary code
 * runs on the image, and all that it allocates is counted in the host's budget instead of the
 * engine's. */
#pragma once

#include "graph/out_of_core/graph.h"

extern const struct out_of_core_ops cpu_out_of_core_ops;

/* Runs any job's resident implementation in host memory. */
extern const struct job_impl cpu_out_of_core_job;
