#include "protocol/methods.h"
#include "jobs/table.h"

#define DECLARE(name, ...) extern const struct method name##_method;
JOBS(DECLARE)

#define ADDRESS(name, ...) &name##_method,
const struct method *const job_methods[JOB_COUNT] = {JOBS(ADDRESS)};
const size_t job_method_count = JOB_COUNT;
