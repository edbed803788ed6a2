#include "server/jobs/registry.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void registry_init(struct registry *registry, const struct accounts *accounts,
                   struct counters *counters)
{
    *registry = (struct registry){.accounts = accounts, .counters = counters};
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

static void free_jobs(struct job_list *jobs)
{
    for (struct job *job = TAILQ_FIRST(jobs), *next; job; job = next) {
        next = TAILQ_NEXT(job, registry_link);
        free_job(job);
    }
    TAILQ_INIT(jobs);
}

static uint64_t kept_bytes(const struct job *job)
{
    return job->rows ? job->rows->length : 0;
}

static uint64_t holding(const struct account *account, enum limit limit)
{
    return limit == LIMIT_KEPT_BYTES ? account->kept_bytes : account->kept_results;
}

/* Of the user who holds most against `limit`, the oldest result that counts against it. There must
 * be one. */
static struct job *first_to_go(const struct registry *registry, enum limit limit)
{
    uint64_t largest = 0;
    const struct account *account;
    LIST_FOREACH (account, &registry->accounts->list, link)
        if (holding(account, limit) > largest)
            largest = holding(account, limit);
    struct job *job = TAILQ_FIRST(&registry->kept);
    while (holding(job->account, limit) < largest ||
           (limit == LIMIT_KEPT_BYTES && !kept_bytes(job)))
        job = TAILQ_NEXT(job, registry_link);
    return job;
}

static void set_aside(struct registry *registry, enum limit limit, struct job_list *forgotten)
{
    struct job *job = first_to_go(registry, limit);
    TAILQ_REMOVE(&registry->kept, job, registry_link);
    TAILQ_INSERT_TAIL(forgotten, job, registry_link);
    registry->kept_count--;
    registry->kept_bytes -= kept_bytes(job);
    job->account->kept_results--;
    job->account->kept_bytes -= kept_bytes(job);
    registry->counters->refusals[limit]++;
}

static void keep(struct registry *registry, struct job *job)
{
    uint64_t most_bytes = registry->accounts->settings->kept_bytes;
    if (kept_bytes(job) > most_bytes) { /* It would push out others, and then go itself. */
        registry->counters->refusals[LIMIT_KEPT_BYTES]++;
        free_job(job);
        return;
    }
    TAILQ_INSERT_TAIL(&registry->kept, job, registry_link);
    registry->kept_count++;
    registry->kept_bytes += kept_bytes(job);
    job->account->kept_results++;
    job->account->kept_bytes += kept_bytes(job);
    struct job_list forgotten = TAILQ_HEAD_INITIALIZER(forgotten);
    while (registry->kept_bytes > most_bytes)
        set_aside(registry, LIMIT_KEPT_BYTES, &forgotten);
    while (registry->kept_count > registry->accounts->settings->kept_results)
        set_aside(registry, LIMIT_KEPT_RESULTS, &forgotten);
    free_jobs(&forgotten);
}

void registry_clear(struct registry *registry)
{
    free_jobs(&registry->kept);
}

void registry_add(struct registry *registry, struct job *job)
{
    job->number = ++registry->last_number;
    TAILQ_INSERT_TAIL(&registry->unfinished, job, registry_link);
    registry->unfinished_count++;
    job->account->jobs++;
}

void registry_retire(struct registry *registry, struct job *job)
{
    TAILQ_REMOVE(&registry->unfinished, job, registry_link);
    registry->unfinished_count--;
    job->account->jobs--;
    if (!job->failed)
        registry->done++;
    else if (job->err.kind == ERR_CANCELLED)
        registry->cancelled++;
    else
        registry->failed++;
    if (job->is_kept)
        keep(registry, job);
    else
        free_job(job);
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
                  "job %" PRIu64 " has ended; only the latest async jobs' results are kept "
                  "(settings kept-results and kept-bytes)",
                  number);
    else
        error_set(err, ERR_NOT_FOUND, "there is no job %" PRIu64 "; see job.list", number);
    char digits[sizeof "18446744073709551615"];
    error_name_missing(err, "job", digits, (size_t)sprintf(digits, "%" PRIu64, number));
    return NULL;
}
