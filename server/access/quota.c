#include "server/access/quota.h"

#include "runtime/arithmetic.h"
#include "runtime/fair_share.h"
#include "server/catalog/stored.h"

#include <inttypes.h>

bool quota_allows_connection(const struct account *account, size_t connections)
{
    uint64_t most = account->settings->max_connections;
    return connections < most &&
           fair_share_left(account->connections, most - connections, most / RESERVE_DIVISOR) > 0;
}

bool quota_check_connection(const struct caller *caller, size_t connections, struct error *err)
{
    const struct account *account = caller->account;
    uint64_t of_user = account->settings->user_connections,
             of_all = account->settings->max_connections;
    if (account->connections >= of_user) {
        error_set(err, ERR_BUSY, "a user may have %" PRIu64 " connections; close one and retry",
                  of_user);
        return limit_blame(err, LIMIT_USER_CONNECTIONS);
    }
    size_t spare = rights_administer(caller) ? SPARE_CONNECTIONS : 0;
    size_t counted = minus(connections, spare);
    if (quota_allows_connection(account, counted))
        return true;
    error_set(err, ERR_BUSY,
              "the daemon takes at most %" PRIu64
              " connections, and keeps the last for users who have few; close one and retry",
              of_all);
    return limit_blame(err, LIMIT_CONNECTIONS);
}

static bool check_priority(const struct caller *caller, int64_t priority, struct error *err)
{
    int64_t most = caller->account->settings->user_priority;
    if (priority <= most || rights_administer(caller))
        return true;
    error_set(err, ERR_DENIED, "a 'priority' above %" PRId64 " is for administrators; lower it",
              most);
    return limit_blame(err, LIMIT_USER_PRIORITY);
}

static bool check_jobs(const struct account *account, size_t count, const char *what,
                       struct error *err)
{
    uint64_t most = account->settings->user_jobs;
    if (count < most)
        return true;
    error_set(err, ERR_BUSY, "a user may have %" PRIu64 " %s", most, what);
    return limit_blame(err, LIMIT_USER_JOBS);
}

bool quota_check_job(const struct caller *caller, int64_t priority, struct error *err)
{
    return check_priority(caller, priority, err) &&
           check_jobs(caller->account, caller->account->jobs,
                      "unfinished jobs; wait for some to end", err) &&
           quota_check_unread(caller->account, err);
}

bool quota_check_wait(const struct account *account, struct error *err)
{
    return check_jobs(account, account->waits, "calls of job.wait unanswered; retry", err);
}

bool quota_check_unread(const struct account *account, struct error *err)
{
    uint64_t most = account->settings->user_unread_bytes;
    if (account->unread_bytes < most)
        return true;
    error_set(err, ERR_BUSY,
              "your connections have %" PRIu64 " bytes of replies unread, and may have %" PRIu64
              "; read them or hang up, and retry",
              account->unread_bytes, most);
    return limit_blame(err, LIMIT_USER_UNREAD_BYTES);
}

uint64_t quota_memory_left(const struct account *account)
{
    uint64_t most = account->settings->user_memory;
    if (most == UNLIMITED)
        return UNLIMITED;
    return minus(most, account->graph_bytes);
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

bool quota_check_memory(const struct account *account, uint64_t needed, struct error *err)
{
    return check_fit("this job", needed, quota_memory_left(account), err);
}

bool quota_check_graph(const struct account *owner, const struct version *old,
                       const struct graph *graph, struct error *err)
{
    uint64_t left = quota_memory_left(owner);
    if (left == UNLIMITED)
        return true;
    uint64_t freed = old && old->ownership.owner == owner ? version_bytes(old) : 0;
    uint64_t arcs = graph->edges * (graph->directed ? 1 : 2);
    uint64_t bytes =
        graph->is_out_of_core ? graph_image_bytes(graph->vertices, arcs) : graph->bytes;
    return check_fit("this graph", bytes, left + freed, err);
}

uint64_t quota_disk_left(const struct catalog *catalog, const struct account *owner)
{
    uint64_t most = owner->settings->user_disk;
    if (most == UNLIMITED)
        return UNLIMITED;
    uint64_t held = catalog_stored_bytes_of(catalog, owner) + owner->storing_bytes;
    return minus(most, held);
}

bool quota_check_disk(const struct catalog *catalog, const struct account *owner,
                      const char *replaced, uint64_t bytes, struct error *err)
{
    uint64_t most = owner->settings->user_disk;
    if (most == UNLIMITED)
        return true;
    uint64_t held = catalog_stored_bytes_of(catalog, owner) + owner->storing_bytes;
    const struct version *old =
        replaced ? catalog_find(catalog, replaced, &(struct error){0}) : NULL;
    if (old && old->stored && old->ownership.owner == owner)
        held -= entry_bytes(&old->stored->entry);
    if (held + bytes <= most)
        return true;
    error_set(err, ERR_STORAGE,
              "storing this takes at least %" PRIu64 " bytes, but its user's graphs have %" PRIu64
              " of the %" PRIu64 " that they may; drop one, or load with persist=false",
              bytes, held, most);
    return limit_blame(err, LIMIT_USER_DISK);
}
