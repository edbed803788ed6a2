#include "server/jobs/idle.h"

struct idle_graphs idle_graphs_beside(const struct job *job, const struct catalog *catalog,
                                      uint64_t host_room)
{
    struct idle_graphs idle = {0};
    struct version *version;
    TAILQ_FOREACH (version, &catalog->by_use, use_link) {
        if (version == job->version || version->running_jobs || !version->csr.graph)
            continue;
        if (!idle.with_indexes && version_indexes_bytes(version))
            idle.with_indexes = version;
        if (version_is_out_of_core(version))
            continue;
        if (version->pins) {
            idle.is_any_pinned = true;
        } else if (version->unmovable_for != job->number &&
                   version_image_bytes(version) <= host_room) {
            idle.movable = idle.movable ? idle.movable : version;
            idle.movable_bytes += version_engine_bytes(version);
            host_room -= version_image_bytes(version);
        } else if (version->is_named) {
            idle.unmovable_bytes += version_engine_bytes(version);
        }
    }
    return idle;
}
