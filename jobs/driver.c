#include "jobs/driver.h"

#define DECLARE(name, ...) extern const struct job_driver name##_driver;
JOBS(DECLARE)

#define ADDRESS(name, ...) &name##_driver,
const struct job_driver *const job_drivers[JOB_COUNT] = {JOBS(ADDRESS)};
