/* A job as JSON. Loop thread only, but for report_describe(). Each value is a new reference, or
 * NULL if memory is short. */
#pragma once

#include "server/jobs/job.h"

/* Adds what every job's result has: the engine, the version and the timing. */
json_t *report_complete_result(const struct job *job, json_t *result);

/* Its elapsed time less that of its stages. Rounding may take it below 0. */
double report_queued_ms(const struct job *job);

json_t *report_progress(const struct job *job);

/* What job.status tells without the result, copied so that any thread may turn it into JSON. */
struct job_facts {
    uint64_t number;
    const char *method, *state; /* Static. */
    uid_t owner;
    int priority;
    double elapsed_ms;
    struct progress progress;
    bool is_done, has_failed;
    char graph[MAX_NAME_BYTES + 1];
    struct error err; /* If it has failed. */
};

void report_facts(const struct job *job, struct job_facts *facts);
json_t *report_describe(const struct job_facts *facts);
/* Both in one. */
json_t *report_summary(const struct job *job);
struct result report_status(const struct job *job);

/* The error object of a job that has ended in failure. Unlike a summary's, it has `data.node`. */
json_t *report_error(const struct job *job);

/* Tells of a damaged snapshot that a drop or a replacement has left in place; 0 for none. */
void report_kept_file(json_t *result, uint64_t snapshot);
