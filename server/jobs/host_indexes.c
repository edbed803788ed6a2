#include "server/jobs/host_indexes.h"

#include "server/persistence/eviction.h"

/* The blocks, the scratch space for making them, and a resident graph's copy. */
enum { IMAGES_PER_JOB = 3 };

uint64_t host_indexes_guess(const struct job *job, int job_id)
{
    bool is_built = indexes_peek(&job->version->csr.graph->indexes, &blocks_index, job_id);
    return is_built ? 0 : IMAGES_PER_JOB * version_image_bytes(job->version);
}

bool host_indexes_make_room(struct job *job)
{
    struct budget part = budget_part(job->host_memory->whole);
    struct version *own = job->version;
    if (!job->engine->out_of_core || !job->type->host_bytes || job->only_estimate ||
        (own && !own->csr.graph) || job->type->host_bytes(job) <= budget_left(&part))
        return false;
    if (cleanup_pending(job->catalog->cleanup))
        return true;
    struct version *idle = catalog_with_idle_host_indexes(job->catalog, own);
    /* A resident graph's indexes would go all together, and some may be this job's. */
    if (!idle && own && version_is_out_of_core(own) && catalog_has_idle_host_indexes(own))
        idle = own;
    if (idle)
        catalog_free_indexes(idle);
    return idle || (own && own->stored && version_is_out_of_core(own) &&
                    eviction_evict_one(job->persistence, (struct shortage){own}));
}

void host_indexes_review(const struct job *job, const struct mover *mover)
{
    const struct budget *host = job->host_memory->whole;
    bool was_refused = job->failed && job->err.setting == host->setting;
    if (!was_refused &&
        (cleanup_pending(job->catalog->cleanup) || budget_used(host) <= mover_host_quota(mover)))
        return;
    for (struct version *idle; (idle = catalog_with_idle_host_indexes(job->catalog, NULL));) {
        catalog_free_indexes(idle);
        if (!was_refused)
            return;
    }
}
