#include "jobs/distribution.h"

#define DECLARE(name, ...) extern const struct job_distribution name##_distribution;
JOBS(DECLARE)

#define HOW_ON_ONE_RANK(name) NULL
#define HOW_SPLIT(name) &name##_distribution
#define HOW_IN_LOCKSTEP HOW_SPLIT
#define ROW(name, gpu, cpu, kind) {kind, HOW_##kind(name)},
const struct job_on_ranks jobs_on_ranks[JOB_COUNT] = {JOBS(ROW)};
