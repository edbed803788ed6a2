#include "server/access/quota.h"

#include "runtime/fair_share.h"
#include "server/access/rights.h"
#include "server/rpc/client.h"
#include "server/service/server.h"

#include <inttypes.h>

bool quota_allows_connection(const struct server *server, const struct account *account,
                             size_t connections)
{
    uint64_t most = server->settings->max_connections;
    return connections < most &&
           fair_share_left(account->connections, most - connections, most / RESERVE_DIVISOR) > 0;
}

bool quota_check_connection(const struct client *client, struct error *err)
{
    const struct server *server = client->server;
    uint64_t of_user = server->settings->user_connections,
             of_all = server->settings->max_connections;
    if (client->account->connections >= of_user) {
        error_set(err, ERR_BUSY, "a user may have %" PRIu64 " connections; close one and retry",
                  of_user);
        return limit_blame(err, LIMIT_USER_CONNECTIONS);
    }
    size_t spare = rights_administer(client) ? SPARE_CONNECTIONS : 0;
    size_t counted = server->connections > spare ? server->connections - spare : 0;
    if (quota_allows_connection(server, client->account, counted))
        return true;
    error_set(err, ERR_BUSY,
              "the daemon takes at most %" PRIu64
              " connections, and keeps the last for users who have few; close one and retry",
              of_all);
    return limit_blame(err, LIMIT_CONNECTIONS);
}

static bool check_priority(const struct request *request, struct error *err)
{
    int64_t most = request->server->settings->user_priority;
    if (param_integer(request->params, "priority", 0) <= most || rights_administer(request->client))
        return true;
    error_set(err, ERR_DENIED, "a 'priority' above %" PRId64 " is for administrators; lower it",
              most);
    return limit_blame(err, LIMIT_USER_PRIORITY);
}

static bool check_jobs(const struct client *client, struct error *err)
{
    uint64_t most = client->server->settings->user_jobs;
    if (client->account->jobs < most)
        return true;
    error_set(err, ERR_BUSY, "a user may have %" PRIu64 " unfinished jobs; wait for some to end",
              most);
    return limit_blame(err, LIMIT_USER_JOBS);
}

bool quota_check_job(const struct request *request, struct error *err)
{
    return check_priority(request, err) && check_jobs(request->client, err) &&
           quota_check_unread(request->client, err);
}

bool quota_check_wait(const struct client *client, struct error *err)
{
    uint64_t most = client->server->settings->user_jobs;
    if (client->account->waits < most)
        return true;
    error_set(err, ERR_BUSY, "a user may have %" PRIu64 " calls of job.wait unanswered; retry",
              most);
    return limit_blame(err, LIMIT_USER_JOBS);
}

bool quota_check_unread(const struct client *client, struct error *err)
{
    uint64_t most = client->server->settings->user_unread_bytes;
    if (client->account->unread_bytes < most)
        return true;
    error_set(err, ERR_BUSY,
              "your connections have %" PRIu64 " bytes of replies unread, and may have %" PRIu64
              "; read them or hang up, and retry",
              client->account->unread_bytes, most);
    return limit_blame(err, LIMIT_USER_UNREAD_BYTES);
}

static uint64_t memory_left(const struct server *server, uid_t user)
{
    uint64_t most = server->settings->user_memory;
    if (most == UNLIMITED)
        return UNLIMITED;
    uint64_t held = catalog_bytes_of(&server->catalog, user);
    return most > held ? most - held : 0;
}

uint64_t quota_memory_left(const struct job *job)
{
    return memory_left(job->server, job->account->uid);
}

static bool check_fit(const char *what, uint64_t needed, uint64_t left, struct error *err)
{
    if (needed <= left)
        return true;
    error_set(err, ERR_OUT_OF_MEMORY,
              "%s needs %" PRIu64 " bytes, but its user's graphs leave %" PRIu64
              " of their share; drop one",
              what, needed, left);
    err->needed = needed;
    err->available = left;
    return limit_blame(err, LIMIT_USER_MEMORY);
}

bool quota_check_memory(struct job *job, uint64_t needed)
{
    return check_fit("this job", needed, quota_memory_left(job), &job->err);
}

bool quota_check_graph(struct job *job, uid_t owner, const struct graph *graph)
{
    uint64_t left = memory_left(job->server, owner);
    if (left == UNLIMITED)
        return true;
    struct error absent;
    const struct version *old = catalog_find(&job->server->catalog, job->graph, &absent);
    uint64_t freed = old && old->ownership.owner == owner ? version_bytes(old) : 0;
    uint64_t arcs = graph->edges * (graph->directed ? 1 : 2);
    uint64_t bytes =
        graph->is_out_of_core ? graph_image_bytes(graph->vertices, arcs) : graph->bytes;
    return check_fit("this graph", bytes, left + freed, &job->err);
}
