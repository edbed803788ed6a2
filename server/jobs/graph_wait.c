#include "server/jobs/graph_wait.h"

#include "server/access/rights.h"

#include <string.h>

static void on_restore_end(void *context, const struct error *failure)
{
    struct job *job = context;
    if (failure) {
        job->err = *failure;
        job->failed = true;
    }
    for (size_t i = 0; !failure && i < MAX_NAMED_GRAPHS; i++)
        if (job->graph_wait.waiters[i].restore)
            return;
    job->store_ms += now_ms() - job->graph_wait.started_at;
    job->graph_wait.on_end(job);
}

bool graph_wait_start(struct job *job, void (*on_end)(struct job *job))
{
    struct persistence *persistence = job->persistence;
    if (!persistence->store || job->type->store) /* A new graph has no use for the old one. */
        return false;
    enum right right = job->method->changes_graph ? RIGHT_CHANGE : RIGHT_READ;
    bool must_wait = false;
    for (size_t i = 0; i < MAX_NAMED_GRAPHS && !job->failed; i++) {
        const char *name = param_string(job->request->params, graph_parameters[i]);
        if (!name)
            continue;
        struct version *version =
            rights_acquire_graph(job->request->caller, right, name, &job->err);
        job->graph_wait.versions[i] = version;
        job->failed = !version;
        if (!version || !version_is_on_disk(version))
            continue;
        job->graph_wait.waiters[i] = (struct restore_waiter){on_restore_end, .context = job};
        job->failed = !restore_join(persistence, version, &job->graph_wait.waiters[i], &job->err);
        must_wait = true;
    }
    job->graph_wait.on_end = on_end;
    job->graph_wait.started_at = now_ms();
    return must_wait && !job->failed;
}

void graph_wait_release(struct job *job)
{
    /* After a time-out the restore goes on, so that retries with a short timeout succeed in the
     * end. */
    bool cancels = job->failed && job->err.kind != ERR_TIMEOUT;
    for (size_t i = 0; i < MAX_NAMED_GRAPHS; i++) {
        restore_leave(&job->graph_wait.waiters[i], cancels);
        catalog_release(job->graph_wait.versions[i]);
        job->graph_wait.versions[i] = NULL;
    }
}

struct version *job_acquire_graph(struct job *job, const char *name)
{
    for (size_t i = 0; i < MAX_NAMED_GRAPHS; i++) {
        struct version *held = job->graph_wait.versions[i];
        if (held && strcmp(held->name, name) == 0)
            return catalog_hold(held);
    }
    return rights_acquire_graph(job->request->caller, RIGHT_READ, name, &job->err);
}
