/* Counts since the daemon started, for the metrics. Loop thread only. A zeroed value is empty. */
#pragma once

#include "jobs/table.h"
#include "protocol/methods.h"
#include "runtime/error.h"
#include "server/base/limits.h"

enum { OUTCOME_COUNT = ERR_STORAGE + 1, DURATION_BOUNDS = 12 };

/* Ascending. */
extern const double duration_bounds[DURATION_BOUNDS];

struct method_counters {
    uint64_t outcomes[OUTCOME_COUNT]; /* By enum error_kind; ERR_NONE is success. */
    /* Each job is in the first whose bound it does not pass; the last has no bound. */
    uint64_t buckets[DURATION_BOUNDS + 1];
    double seconds;
};

struct counters {
    struct method_counters jobs[BUILTIN_METHODS + JOB_COUNT]; /* Finished, by method_index(). */
    /* For kept-results and kept-bytes, the results that were forgotten. */
    uint64_t refusals[LIMIT_COUNT];
};

void counters_add_job(struct counters *counters, size_t method, enum error_kind outcome,
                      double seconds);
/* Passes over an error that names no limit's setting. */
void counters_add_refusal(struct counters *counters, const struct error *err);

/* "ok", or the error's kind. */
const char *outcome_name(enum error_kind outcome);
