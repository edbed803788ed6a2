#include "server/service/health.h"

#include "runtime/cluster_view.h"
#include "server/service/server.h"

#include <math.h>

const char *health_fault(const struct engine *engine)
{
    return cluster_fault(engine) ? cluster_fault(engine) : "the GPU had a fault";
}

bool health_check(struct server *server, struct error *why)
{
    if (!server->engine->ops->healthy(server->engine))
        return error_set(why, ERR_DEVICE_FAULT, "%s", health_fault(server->engine));
    struct move *move = &server->pipeline.admission.mover.move;
    double silent_ms = fmax(workers_longest_silence_ms(&server->pipeline.workers),
                            move->version ? control_silence_ms(&move->control) : 0);
    const struct cluster_view *cluster = server->engine->cluster;
    for (uint32_t rank = 1; cluster && rank < cluster->ranks; rank++)
        silent_ms = fmax(silent_ms, cluster->state(cluster, rank).silence_ms);
    return silent_ms < (double)server->settings->stall_ms ||
           error_set(why, ERR_TIMEOUT,
                     "the engine has stalled: a call has shown no sign of life for %.0f ms",
                     silent_ms);
}
