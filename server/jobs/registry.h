/* Every job that has a number: those unfinished, and the async ones whose results are kept. When
 * too much is kept, the user who has most of it loses their oldest. Loop thread only. */
#pragma once

#include "server/base/counters.h"
#include "server/jobs/job.h"
#include "server/users/accounts.h"

TAILQ_HEAD(job_list, job);

struct registry {
    const struct accounts *accounts;
    struct counters *counters;
    struct job_list unfinished, kept; /* Oldest first. */
    size_t unfinished_count, kept_count;
    uint64_t kept_bytes;
    uint64_t last_number;
    uint64_t done, failed, cancelled;
};

void registry_init(struct registry *registry, const struct accounts *accounts,
                   struct counters *counters);
/* Frees the kept jobs, as its last act. */
void registry_clear(struct registry *registry);

/* Gives the job its number. */
void registry_add(struct registry *registry, struct job *job);
/* For a job that has ended: keeps it if job->is_kept, or frees it. */
void registry_retire(struct registry *registry, struct job *job);

struct job *registry_find(const struct registry *registry, uint64_t number, struct error *err);
