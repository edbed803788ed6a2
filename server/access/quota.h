/* The limits on what one user may hold. Each reads its setting afresh, and its refusal names that
 * setting. Loop thread only. */
#pragma once

#include "server/jobs/job.h"

/* Whether the user's share of max-connections has room, on a socket that has so many. */
bool quota_allows_connection(const struct server *server, const struct account *account,
                             size_t connections);
/* Before the client is counted. */
bool quota_check_connection(const struct client *client, struct error *err);

/* Before the request becomes a job. */
bool quota_check_job(const struct request *request, struct error *err);

/* Before a job.wait begins to wait. All that wait for one job are answered in one go. */
bool quota_check_wait(const struct client *client, struct error *err);

/* Whether the client's user has few enough replies unread to be given more. */
bool quota_check_unread(const struct client *client, struct error *err);

/* The engine memory that `job` may take beside its user's graphs, or UNLIMITED. */
uint64_t quota_memory_left(const struct job *job);
bool quota_check_memory(struct job *job, uint64_t needed);
/* Before `graph` takes the job's name: jobs that each fitted may not fit together. */
bool quota_check_graph(struct job *job, uid_t owner, const struct graph *graph);
