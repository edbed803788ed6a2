#include "server/jobs/registry.h"

#include <inttypes.h>
#include <stdlib.h>

void registry_init(struct registry *registry)
{
    *registry = (struct registry){0};
    TAILQ_INIT(&registry->unfinished);
    TAILQ_INIT(&registry->kept);
}

static void free_job(struct job *job)
{
    json_decref(job->faulty_node);
    json_decref(job->result);
    text_release(job->rows);
    free(job);
}

static uint64_t kept_bytes(const struct job *job)
{
    return job->rows ? job->rows->length : 0;
}

static void forget_down_to(struct registry *registry, size_t jobs)
{
    struct job *oldest = TAILQ_FIRST(&registry->kept);
    while (oldest && (registry->kept_count > jobs || registry->kept_bytes > MAX_KEPT_BYTES)) {
        struct job *next = TAILQ_NEXT(oldest, registry_link);
        TAILQ_REMOVE(&registry->kept, oldest, registry_link);
        registry->kept_count--;
        registry->kept_bytes -= kept_bytes(oldest);
        free_job(oldest);
        oldest = next;
    }
}

void registry_clear(struct registry *registry)
{
    forget_down_to(registry, 0);
}

void registry_add(struct registry *registry, struct job *job)
{
    job->number = ++registry->last_number;
    TAILQ_INSERT_TAIL(&registry->unfinished, job, registry_link);
    registry->unfinished_count++;
}

void registry_keep(struct registry *registry, struct job *job)
{
    job->is_kept = true;
    registry->unfinished_async++;
}

void registry_retire(struct registry *registry, struct job *job)
{
    TAILQ_REMOVE(&registry->unfinished, job, registry_link);
    registry->unfinished_count--;
    if (!job->failed)
        registry->done++;
    else if (job->err.kind == ERR_CANCELLED)
        registry->cancelled++;
    else
        registry->failed++;
    if (!job->is_kept) {
        free_job(job);
        return;
    }
    registry->unfinished_async--;
    TAILQ_INSERT_TAIL(&registry->kept, job, registry_link);
    registry->kept_count++;
    registry->kept_bytes += kept_bytes(job);
    forget_down_to(registry, MAX_KEPT_JOBS);
}

/* From the newest, which is the likeliest. */
static struct job *find_in(const struct job_list *list, uint64_t number)
{
    struct job *job = TAILQ_LAST(list, job_list);
    while (job && job->number != number)
        job = TAILQ_PREV(job, job_list, registry_link);
    return job;
}

struct job *registry_find(const struct registry *registry, uint64_t number, struct error *err)
{
    struct job *job = find_in(&registry->unfinished, number);
    if (job || (job = find_in(&registry->kept, number)))
        return job;
    if (number >= 1 && number <= registry->last_number)
        error_set(err, ERR_NOT_FOUND,
                  "job %" PRIu64 " has ended; only the latest async jobs' results are kept",
                  number);
    else
        error_set(err, ERR_NOT_FOUND, "there is no job %" PRIu64 "; see job.list", number);
    return NULL;
}
