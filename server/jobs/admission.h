/* Lets a job at the engine only when its graph is there, and so is the memory that it may take.
 * Loop thread only.
 *
 * Users take turns, each with their first job. That is admitted if it fits. If not, indexes
 * are freed for it; then idle graphs are moved to the host, if that can be enough; then it waits
 * for running jobs to end; and when nothing more can come free it is refused. If its own graph is
 * on the host, room is first made for that in the same way. A job keeps its place meanwhile, and
 * its graph is not moved for one behind it, so two jobs never undo each other's moves for ever.
 *
 * A job that passes a waiting one is backfilled. Every other user may have one such job, so nobody
 * is shut out by a wait that never ends. Small jobs pass too, but only while the first would have
 * to wait without them. Room for a small job is kept from a user's further jobs, and where other
 * users can connect, from their graphs and first job too.
 *
 * An out-of-core graph takes none of the engine's memory and never moves. For host memory no job
 * waits, except while idle indexes are freed there: see server/jobs/host_indexes.h.
 *
 * A job that needs more than its user's quota leaves is refused, and never waits for it.
 *
 * A dropped graph that the host cannot take comes free when its last job ends, and that job may be
 * writing to a slow pipe or be further back in this queue. So a job that waits for that alone lets
 * all others pass. */
#pragma once

#include "server/jobs/mover.h"
#include "server/jobs/registry.h"

struct admission {
    struct catalog *catalog;
    const struct registry *registry;
    /* Called with job->failed set if the job is refused. */
    void (*on_decision)(struct job *job);
    struct mover mover;
    struct fair_queue waiting;
    struct job_list promised; /* The admitted jobs that may take memory. */
    size_t admitted, backfilled;
    uint64_t stream_bytes; /* Held by the streams for good, so no job can have it. */
    bool is_shared;        /* Other users can connect. */
    bool is_reviewing;
};

/* Call admission_close() even if it fails. */
bool admission_open(struct admission *admission, struct catalog *catalog,
                    struct budget *host_memory, const struct registry *registry,
                    void (*on_decision)(struct job *job), struct error *err);
/* After the last job has ended. Accepts a zeroed value. */
void admission_close(struct admission *admission);

/* Its user's queue must have room: see queue_reserve(). An estimate waits only for its graph to be
 * on the engine, and does not leave. */
void admission_enter(struct admission *admission, struct job *job);
/* For an admitted job that takes no more memory, but has a graph to publish. It stays admitted, so
 * that others wait until that graph is in the catalog, and can be moved for them. */
void admission_end_promise(struct admission *admission, struct job *job);
/* For a waiting job, or an admitted one whose last step is over. Review afterwards. */
void admission_leave(struct admission *admission, struct job *job);
/* Call whenever memory may have come free. */
void admission_review(struct admission *admission);

/* What `job` could have once every other had ended, all indexes were freed, and as many other
 * graphs were moved as the host can take. */
uint64_t admission_available(const struct admission *admission, const struct job *job);
/* What a job could have in the same way, but with no graph moved. */
uint64_t admission_beside_graphs(const struct admission *admission);
/* Of that, what `job` could have without waiting for another or losing its own graph's indexes. */
uint64_t admission_room(const struct admission *admission, const struct job *job);
