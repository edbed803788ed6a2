/* Lets a job at the engine only when the memory that it may take is there for it. Loop thread only.
 *
 * The first job in the queue is admitted if it fits. If not, derived forms are freed for it; then
 * it waits for running jobs to end; and when nothing more can come free it is refused. Small jobs
 * pass a waiting one, but only while it would have to wait without them too.
 *
 * A dropped graph comes free when its last job ends, and that job may be writing to a slow pipe or
 * be further back in this queue. So a job that waits for that alone lets all others pass. */
#pragma once

#include "server/jobs/registry.h"

struct admission {
    struct catalog *catalog;
    const struct registry *registry;
    /* Called with job->failed set if the job is refused. */
    void (*on_decision)(struct job *job);
    struct queue waiting;
    struct job_list promised; /* The admitted jobs that may take memory. */
    size_t admitted, backfilled;
    uint64_t lane_bytes; /* Held by the lanes for good, so no job can have it. */
    bool is_reviewing;
};

void admission_init(struct admission *admission, struct catalog *catalog,
                    const struct registry *registry, void (*on_decision)(struct job *job));

/* The queue must have room: see queue_reserve(). */
void admission_enter(struct admission *admission, struct job *job);
/* For a waiting job, or an admitted one whose last step is over. Review afterwards. */
void admission_leave(struct admission *admission, struct job *job);
/* Call whenever memory may have come free. */
void admission_review(struct admission *admission);

/* What a job could have once every other had ended and all derived forms were freed. */
uint64_t admission_ceiling(const struct admission *admission);
/* What `job` could have without waiting for another to end or losing its own graph's forms. */
uint64_t admission_room(const struct admission *admission, const struct job *job);
