#include "server/jobs/admission.h"

#include "server/rpc/client.h"

/* A job is small if it needs at most this fraction of the budget. */
enum { SMALL_JOBS_PER_BUDGET = 64 };

void admission_init(struct admission *admission, struct catalog *catalog,
                    const struct registry *registry, void (*on_decision)(struct job *job))
{
    *admission =
        (struct admission){.catalog = catalog, .registry = registry, .on_decision = on_decision};
    TAILQ_INIT(&admission->promised);
}

static struct engine_memory memory_of(const struct admission *admission)
{
    struct engine *engine = admission->catalog->engine;
    return engine->ops->memory(engine);
}

static uint64_t less(uint64_t bytes, uint64_t taken)
{
    return bytes > taken ? bytes - taken : 0;
}

uint64_t admission_ceiling(const struct admission *admission)
{
    return less(memory_of(admission).budget, admission->lane_bytes + admission->catalog->bytes);
}

/* A graph's forms stay while any job runs on it, so its jobs are each charged a part of them. */
static uint64_t share_of_forms(const struct version *version, size_t jobs)
{
    return (forms_bytes(&version->graph->forms) + jobs - 1) / jobs;
}

uint64_t admission_room(const struct admission *admission, const struct job *job)
{
    uint64_t claimed =
        job->version && !job->version->running_jobs ? share_of_forms(job->version, 1) : 0;
    const struct job *other;
    TAILQ_FOREACH (other, &admission->promised, admission_link)
        claimed +=
            other->promised_bytes +
            (other->version ? share_of_forms(other->version, other->version->running_jobs) : 0);
    return less(admission_ceiling(admission), claimed);
}

/* Neither in use nor promised. Workers allocate and free meanwhile, so the use is read on both
 * sides of the promises, and the larger counts. */
static uint64_t unclaimed_bytes(const struct admission *admission)
{
    struct engine_memory before = memory_of(admission);
    uint64_t outstanding = 0;
    const struct job *job;
    TAILQ_FOREACH (job, &admission->promised, admission_link)
        outstanding += less(job->promised_bytes, control_held(&job->control));
    uint64_t used = memory_of(admission).used;
    return less(before.budget, (used > before.used ? used : before.used) + outstanding);
}

static bool fits(const struct admission *admission, uint64_t bytes)
{
    return bytes == 0 || bytes <= unclaimed_bytes(admission);
}

static void admit(struct admission *admission, struct job *job, uint64_t bytes, bool backfilled)
{
    job->promised_bytes = bytes;
    job->was_backfilled = backfilled;
    if (bytes)
        TAILQ_INSERT_TAIL(&admission->promised, job, admission_link);
    if (job->version)
        job->version->running_jobs++;
    admission->admitted++;
    admission->backfilled += backfilled;
    admission->on_decision(job);
}

static void refuse(struct admission *admission, struct job *job, uint64_t bytes, uint64_t available)
{
    error_over_budget(&job->err, "this job", bytes, available);
    job->failed = true;
    admission->on_decision(job);
}

/* True if memory is on its way back, so that there will be another review. */
static bool expect_memory(struct admission *admission, const struct job *job)
{
    struct catalog *catalog = admission->catalog;
    return chores_pending(catalog->chores) || catalog_evict_forms(catalog, job->version) ||
           admission->admitted || catalog_evict_forms(catalog, NULL);
}

static bool holds_dropped_graph(const struct job *job)
{
    return job->version && !job->version->is_named;
}

/* A holder never waits in this way itself, or two could wait for each other. Nor does anyone wait
 * for a client that is not reading its replies, which may last for ever. */
static bool expect_dropped_graph(const struct admission *admission, const struct job *job)
{
    if (holds_dropped_graph(job))
        return false;
    const struct job *holder;
    TAILQ_FOREACH (holder, &admission->registry->unfinished, registry_link)
        if (holds_dropped_graph(holder) &&
            (holder->stage != STAGE_GATE || !client_congested(holder->request->client)))
            return true;
    return false;
}

static void restore_all(struct admission *admission, struct job_list *passed_over)
{
    for (struct job *job; (job = TAILQ_FIRST(passed_over));) {
        TAILQ_REMOVE(passed_over, job, admission_link);
        queue_restore(&admission->waiting, &job->queued);
    }
}

void admission_review(struct admission *admission)
{
    if (admission->is_reviewing) /* A refusal has led back here; the loop below carries on. */
        return;
    admission->is_reviewing = true;
    struct job_list passed_over = TAILQ_HEAD_INITIALIZER(passed_over);
    for (struct job *job; (job = (struct job *)queue_first(&admission->waiting));) {
        uint64_t bytes = job->type->bytes(job);
        if (fits(admission, bytes)) {
            queue_pop(&admission->waiting);
            admit(admission, job, bytes, false);
            continue;
        }
        uint64_t ceiling = admission_ceiling(admission);
        if (bytes <= ceiling && expect_memory(admission, job))
            break;
        queue_remove(&admission->waiting, &job->queued);
        if (bytes <= ceiling && expect_dropped_graph(admission, job)) {
            TAILQ_INSERT_TAIL(&passed_over, job, admission_link);
        } else {
            restore_all(admission, &passed_over); /* They may have been waiting for this job. */
            refuse(admission, job, bytes, bytes > ceiling ? ceiling : unclaimed_bytes(admission));
        }
    }
    restore_all(admission, &passed_over);
    admission->is_reviewing = false;
}

void admission_enter(struct admission *admission, struct job *job)
{
    if (admission->waiting.count) {
        uint64_t bytes = job->type->bytes(job);
        if (bytes > admission_ceiling(admission)) {
            refuse(admission, job, bytes, admission_ceiling(admission));
            return;
        }
        if (admission->admitted > admission->backfilled &&
            bytes <= memory_of(admission).budget / SMALL_JOBS_PER_BUDGET &&
            fits(admission, bytes)) {
            admit(admission, job, bytes, true);
            return;
        }
    }
    queue_push(&admission->waiting, &job->queued, job->priority,
               &job->request->client->turns[QUEUE_ADMISSION]);
    admission_review(admission);
}

void admission_leave(struct admission *admission, struct job *job)
{
    if (job->stage == STAGE_ADMISSION) {
        queue_remove(&admission->waiting, &job->queued);
        return;
    }
    if (job->promised_bytes)
        TAILQ_REMOVE(&admission->promised, job, admission_link);
    if (job->version)
        job->version->running_jobs--;
    admission->admitted--;
    admission->backfilled -= job->was_backfilled;
}
