#include "server/jobs/disk_quota.h"

#include "server/service/server.h"

#include <inttypes.h>
#include <stddef.h>

/* Stored, or being written by any but `job`. */
static uint64_t bytes_held(const struct server *server, const struct job *job, uid_t owner)
{
    uint64_t bytes = persistence_bytes_of(&server->persistence, owner);
    const struct job *other;
    TAILQ_FOREACH (other, &server->pipeline.registry.unfinished, registry_link)
        if (other != job && other->account->uid == owner &&
            (other->stage == STAGE_STORE || other->stage == STAGE_COMMIT))
            bytes += other->snapshot_bytes;
    return bytes;
}

static uint64_t bytes_replaced(const struct job *job, uid_t owner)
{
    struct error absent;
    const struct version *old = catalog_find(&job->server->catalog, job->graph, &absent);
    return job->type->store && old && old->stored && old->ownership.owner == owner
               ? entry_bytes(&old->stored->entry)
               : 0;
}

bool disk_quota_check(struct job *job, uid_t owner, uint64_t bytes)
{
    uint64_t most = job->server->settings->user_disk;
    if (most == UNLIMITED)
        return true;
    uint64_t held = bytes_held(job->server, job, owner) - bytes_replaced(job, owner);
    if (held + bytes <= most)
        return true;
    error_set(&job->err, ERR_STORAGE,
              "storing this takes at least %" PRIu64 " bytes, but its user's graphs have %" PRIu64
              " of the %" PRIu64 " that they may; drop one, or load with persist=false",
              bytes, held, most);
    return limit_blame(&job->err, LIMIT_USER_DISK);
}

uint64_t disk_quota_left(const void *context, uid_t owner)
{
    const struct server *server = context;
    uint64_t most = server->settings->user_disk;
    if (most == UNLIMITED)
        return UNLIMITED;
    uint64_t held = bytes_held(server, NULL, owner);
    return most > held ? most - held : 0;
}
