/* The limit user-disk. Loop thread only. */
#pragma once

#include "server/jobs/job.h"

/* Whether `owner` has room for `bytes` more, beside their stored graphs and the snapshots that
 * their other jobs are writing. The graph that a new one replaces does not count. */
bool disk_quota_check(struct job *job, uid_t owner, uint64_t bytes);

/* What `owner` has left beside the same, or UNLIMITED. For struct persistence_hooks. */
uint64_t disk_quota_left(const void *server, uid_t owner);
