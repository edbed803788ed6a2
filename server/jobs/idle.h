/* What the versions that no job is running on could give up. Loop thread only. */
#pragma once

#include "server/jobs/job.h"

/* All but `job`'s own version. */
struct idle_graphs {
    /* The least recently used with indexes, and of those that the host can take; or NULL. */
    struct version *with_indexes, *movable;
    /* Of the engine's budget. Versions may share memory, so moving them can free less. */
    uint64_t movable_bytes;
    uint64_t unmovable_bytes; /* Of named graphs that the host cannot take. */
    bool is_any_pinned;       /* Such a one counts in neither. */
};

struct idle_graphs idle_graphs_beside(const struct job *job, const struct catalog *catalog,
                                      uint64_t host_room);
