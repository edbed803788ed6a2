/* Every job that has a number: those unfinished, and the async ones whose results are kept. Loop
 * thread only. */
#pragma once

#include "server/jobs/job.h"

TAILQ_HEAD(job_list, job);

struct registry {
    struct job_list unfinished, kept; /* Oldest first. */
    size_t unfinished_count, unfinished_async, kept_count;
    uint64_t kept_bytes;
    uint64_t last_number;
    uint64_t done, failed, cancelled;
};

void registry_init(struct registry *registry);
/* Frees the kept jobs. */
void registry_clear(struct registry *registry);

/* Gives the job its number. */
void registry_add(struct registry *registry, struct job *job);
/* Promises to keep the job after it ends. */
void registry_keep(struct registry *registry, struct job *job);
/* For a job that has ended: keeps it, or frees it. */
void registry_retire(struct registry *registry, struct job *job);

struct job *registry_find(const struct registry *registry, uint64_t number, struct error *err);
