/* The limits on what one user may hold. Each reads its setting afresh, and its refusal names that
 * setting. Loop thread only. */
#pragma once

#include "server/access/rights.h"

/* Whether the user's part of max-connections has room, on a socket that has so many. */
bool quota_allows_connection(const struct account *account, size_t connections);
/* For a new connection, beside so many others. */
bool quota_check_connection(const struct caller *caller, size_t connections, struct error *err);

/* Before a request becomes a job. */
bool quota_check_job(const struct caller *caller, int64_t priority, struct error *err);

/* Before a job.wait begins to wait. All that wait for one job are answered in one go. */
bool quota_check_wait(const struct account *account, struct error *err);

/* Whether the user has few enough replies unread to be given more. */
bool quota_check_unread(const struct account *account, struct error *err);

/* The engine memory that a job may take beside its user's graphs, or UNLIMITED. */
uint64_t quota_memory_left(const struct account *account);
bool quota_check_memory(const struct account *account, uint64_t needed, struct error *err);
/* Before `graph` takes the name of `old`, which may be NULL: jobs that each fitted may not fit
 * together. */
bool quota_check_graph(const struct account *owner, const struct version *old,
                       const struct graph *graph, struct error *err);

/* What user-disk leaves beside the owner's stored graphs and the snapshots that their jobs are
 * writing, or UNLIMITED. */
uint64_t quota_disk_left(const struct catalog *catalog, const struct account *owner);
/* Whether that is room for `bytes` more. The graph named `replaced`, if any, does not count. */
bool quota_check_disk(const struct catalog *catalog, const struct account *owner,
                      const char *replaced, uint64_t bytes, struct error *err);
