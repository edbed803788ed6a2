/* Updates to one name apply one at a time, whatever their connections: by priority, and then in the
 * order in which their input ended. One has the name's turn from before it takes hold of a version
 * until it ends. Loop thread only. */
#pragma once

#include "server/jobs/registry.h"

struct succession {
    struct job_list refcount, waiting;
    struct chores *chores;
    void (*on_turn)(void *job);
};

void succession_init(struct succession *succession, struct chores *chores,
                     void (*on_turn)(void *job));

/* Sets job->has_turn, now or later, and then calls `on_turn` once the chores so far are done. So
 * the version that the last update outdated is freed first, and versions cannot pile up. */
void succession_enter(struct succession *succession, struct job *job);
/* For a job that waits, or whose `on_turn` has been called. */
void succession_leave(struct succession *succession, struct job *job);
