/* Counts since the daemon started, for the metrics. Loop thread only. A zeroed value is empty. */
#pragma once

#include "jobs/table.h"
#include "protocol/methods.h"
#include "runtime/error.h"
#include "server/limits.h"

enum { TALLY_OUTCOMES = ERR_STORAGE + 1, TALLY_BOUNDS = 12 };

/* Ascending. */
extern const double tally_bound_seconds[TALLY_BOUNDS];

struct method_tally {
    uint64_t outcomes[TALLY_OUTCOMES]; /* By enum error_kind; ERR_NONE is success. */
    /* Each job is in the first whose bound it does not pass; the last has no bound. */
    uint64_t buckets[TALLY_BOUNDS + 1];
    double seconds;
};

struct tally {
    struct method_tally jobs[BUILTIN_METHODS + JOB_COUNT]; /* Finished ones, by method_index(). */
    /* For kept-results and kept-bytes, the results that were forgotten. */
    uint64_t refusals[LIMIT_COUNT];
};

void tally_job(struct tally *tally, size_t method, enum error_kind outcome, double seconds);
/* Passes over an error that names no limit's setting. */
void tally_refusal(struct tally *tally, const struct error *err);

/* "ok", or the error's kind. */
const char *tally_outcome_name(enum error_kind outcome);
