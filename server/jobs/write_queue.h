/* Updates to one name apply one at a time, whatever their connections: by priority, and then in the
 * order in which their input ended. One has the name's turn from before it takes hold of a version
 * until it ends. Loop thread only. */
#pragma once

#include "server/jobs/registry.h"

struct write_queue {
    struct job_list active, waiting;
    struct cleanup_queue *cleanup;
    void (*on_turn)(void *job);
};

void write_queue_init(struct write_queue *write_queue, struct cleanup_queue *cleanup,
                      void (*on_turn)(void *job));

/* Sets job->has_turn, now or later, and then calls `on_turn` behind the cleanup queue. So the
 * version that the last update outdated is freed first, and versions cannot pile up. */
void write_queue_enter(struct write_queue *write_queue, struct job *job);
/* For a job that waits, or whose `on_turn` has been called. */
void write_queue_leave(struct write_queue *write_queue, struct job *job);
