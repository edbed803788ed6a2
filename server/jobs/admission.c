#include "server/jobs/admission.h"

#include "runtime/arithmetic.h"
#include "server/access/quota.h"
#include "server/jobs/host_indexes.h"
#include "server/jobs/idle.h"
#include "server/persistence/eviction.h"

#include <inttypes.h>
#include <string.h>

/* A job is small if it needs at most this fraction of the budget. */
enum { SMALL_JOBS_PER_BUDGET = 64 };
/* A graph or an array of this size is built, sorted or prepared in some tens of milliseconds. */
enum { SHORT_JOB_BYTES = 4 << 20 };
/* A job that has run for this long may be endless, so nothing is held back to let it drain. */
static const double LONG_JOB_MS = 1000;

static struct engine_memory memory_of(const struct admission *admission)
{
    struct engine *engine = admission->catalog->engine;
    return engine->ops->memory(engine);
}

static uint64_t small_job_bytes(const struct admission *admission)
{
    return memory_of(admission).budget / SMALL_JOBS_PER_BUDGET;
}

/* What the job must leave free for other users even when it is its user's only one. */
static uint64_t lasting_reserve(const struct admission *admission, const struct job *job)
{
    if (!admission->is_shared)
        return 0;
    uint64_t held = job->account->graph_bytes;
    if (job->version && job->version->ownership.owner != job->account)
        held += version_bytes(job->version);
    return smaller(held, small_job_bytes(admission));
}

/* What it must leave free now: as much as its user holds, up to the size of a small job. */
static uint64_t reserve_beside(const struct admission *admission, const struct job *job)
{
    return smaller(lasting_reserve(admission, job) + job->account->promised_bytes,
                   small_job_bytes(admission));
}

static struct job *first_of(const struct user_queue *user)
{
    return user ? (struct job *)queue_first(&user->jobs) : NULL;
}

static void dequeue(struct admission *admission, struct job *job)
{
    fair_queue_remove(&admission->waiting, &job->account->awaiting_memory, &job->queued);
}

static bool lacks_graph(const struct job *job)
{
    return job->version && !job->version->csr.graph;
}

/* A job's need can be estimated only from its graph on the engine, so until that is there, the need
 * is the graph's own. */
static uint64_t next_need(const struct admission *admission, struct job *job)
{
    if (lacks_graph(job))
        return mover_engine_bytes(&admission->mover, job->version);
    return job->only_estimate ? 0 : job->type->bytes(job);
}

/* What the job could have with the engine to itself. */
static uint64_t ceiling_of(const struct admission *admission, const struct job *job)
{
    uint64_t own = job->version ? version_engine_bytes(job->version) : 0;
    return minus(memory_of(admission).budget,
                 admission->stream_bytes + own + lasting_reserve(admission, job));
}

static struct idle_graphs idle_graphs(const struct admission *admission, const struct job *job)
{
    return idle_graphs_beside(job, admission->catalog, mover_host_room(&admission->mover));
}

uint64_t admission_available(const struct admission *admission, const struct job *job)
{
    return minus(ceiling_of(admission, job), idle_graphs(admission, job).unmovable_bytes);
}

uint64_t admission_beside_graphs(const struct admission *admission)
{
    return minus(memory_of(admission).budget,
                 admission->stream_bytes + admission->catalog->engine_bytes);
}

/* A graph's indexes stay while any job runs on it, so its jobs are each charged a part of them. */
static uint64_t part_of_indexes(const struct version *version, size_t jobs)
{
    return divide_up(version_indexes_bytes(version), jobs);
}

uint64_t admission_room(const struct admission *admission, const struct job *job)
{
    uint64_t claimed =
        job->version && !job->version->running_jobs ? part_of_indexes(job->version, 1) : 0;
    const struct job *other;
    TAILQ_FOREACH (other, &admission->promised, admission_link)
        claimed +=
            other->promised_bytes - other->surplus_bytes +
            (other->version ? part_of_indexes(other->version, other->version->running_jobs) : 0);
    return minus(admission_beside_graphs(admission), claimed + reserve_beside(admission, job));
}

/* Neither in use nor promised. Workers allocate and free meanwhile, so the use is read on both
 * sides of the promises, and the larger counts. */
static uint64_t unclaimed_bytes(const struct admission *admission)
{
    struct engine_memory before = memory_of(admission);
    const struct move *move = &admission->mover.move;
    uint64_t outstanding = minus(move->promised_bytes, control_held(&move->control));
    const struct job *job;
    TAILQ_FOREACH (job, &admission->promised, admission_link)
        outstanding += minus(job->promised_bytes, control_held(&job->control));
    uint64_t used = memory_of(admission).used;
    return minus(before.budget, larger(used, before.used) + outstanding);
}

static bool fits(const struct admission *admission, const struct job *job, uint64_t bytes)
{
    return bytes == 0 || bytes + reserve_beside(admission, job) <= unclaimed_bytes(admission);
}

static bool is_moving(const struct job *job)
{
    return job->version && job->version->is_moving;
}

static bool can_run(const struct admission *admission, const struct job *job, uint64_t bytes)
{
    return !lacks_graph(job) && !is_moving(job) && fits(admission, job, bytes);
}

static uint64_t surplus_for(const struct admission *admission, struct job *job, uint64_t bytes)
{
    if (!job->type->most_bytes)
        return 0;
    uint64_t most = smaller(job->type->most_bytes(job),
                            smaller(unclaimed_bytes(admission), quota_memory_left(job->account)));
    return minus(job->was_backfilled ? smaller(most, small_job_bytes(admission)) : most, bytes);
}

/* A job with a plan, such as a search, takes whatever memory it is offered, so only its graph shows
 * its size. */
static bool is_short(const struct job *job, uint64_t bytes)
{
    uint64_t graph_bytes = job->version ? version_image_bytes(job->version) : 0;
    return graph_bytes + (job->type->plan ? 0 : bytes) <= SHORT_JOB_BYTES;
}

static void promise(struct admission *admission, struct job *job, uint64_t bytes, bool backfilled)
{
    /* What an earlier admission left on the engine, such as indexes, is no part of this promise. */
    control_hold(&job->control, -(int64_t)control_held(&job->control));
    job->was_backfilled = backfilled;
    job->is_short = is_short(job, bytes);
    job->admitted_at = now_ms();
    job->surplus_bytes = surplus_for(admission, job, bytes);
    job->promised_bytes = bytes + job->surplus_bytes;
    if (job->promised_bytes)
        TAILQ_INSERT_TAIL(&admission->promised, job, admission_link);
    if (job->version)
        job->version->running_jobs++;
    admission->admitted++;
    admission->backfilled += backfilled;
    job->account->backfilled += backfilled;
    job->account->promised_bytes += job->promised_bytes;
}

static void admit(struct admission *admission, struct job *job, uint64_t bytes, bool backfilled)
{
    if (!job->only_estimate)
        promise(admission, job, bytes, backfilled);
    admission->on_decision(job);
}

static void explain_out_of_core(const struct admission *admission, struct job *job)
{
    if (job->version && version_is_out_of_core(job->version)) {
        *strchrnul(job->err.message, ';') = '\0'; /* Dropping another graph would not help. */
        error_append(&job->err,
                     "; the graph is hosted, being too large for the engine, so raise --memory");
    }
    uint64_t image_bytes = job->type->store ? job->type->host_bytes(job) : 0;
    uint64_t limit = admission->mover.host_memory.limit;
    if (!admission->catalog->engine->out_of_core || image_bytes <= limit)
        return;
    error_append(&job->err,
                 "; to be hosted instead, the graph needs %" PRIu64
                 " bytes of %s, which is %" PRIu64,
                 image_bytes, admission->mover.host_memory.setting, limit);
}

static void refuse(struct admission *admission, struct job *job, uint64_t bytes)
{
    struct error *err = &job->err;
    uint64_t ceiling = ceiling_of(admission, job);
    uint64_t available = admission_available(admission, job);
    error_over_budget(
        err, lacks_graph(job) ? "bringing the graph back from the host" : "this job", bytes,
        bytes > available ? available
                          : minus(unclaimed_bytes(admission), reserve_beside(admission, job)));
    if (bytes > ceiling)
        explain_out_of_core(admission, job);
    else if (bytes > available)
        error_append(err, "; host memory has no room for the idle graphs");
    job->failed = true;
    admission->on_decision(job);
}

/* A graph on the host counts in its owner's quota already, so moving it back needs no check. */
static bool check_quota(struct job *job, uint64_t bytes)
{
    job->failed = !lacks_graph(job) && !quota_check_memory(job->account, bytes, &job->err);
    return !job->failed;
}

/* Memory promised beyond a job's need is only what nobody else wanted, and soon comes free. */
static bool expect_surplus(const struct admission *admission, uint64_t shortfall)
{
    uint64_t surplus = 0;
    const struct job *job;
    TAILQ_FOREACH (job, &admission->promised, admission_link)
        surplus += job->surplus_bytes;
    return surplus >= shortfall;
}

static uint64_t own_idle_indexes_bytes(const struct job *job)
{
    return job->version && !job->version->running_jobs ? version_indexes_bytes(job->version) : 0;
}

static bool is_awaited_before(const struct admission *admission, const struct version *version,
                              const struct job *job)
{
    const struct user_queue *user = TAILQ_FIRST(&admission->waiting.users);
    while (first_of(user) != job && first_of(user)->version != version)
        user = TAILQ_NEXT(user, link);
    return first_of(user) != job;
}

static void start_move(struct admission *admission, struct job *job, struct version *version,
                       enum move_direction direction)
{
    job->is_moving_graphs = true;
    mover_start(&admission->mover, version, direction, job->number);
}

/* Takes one step towards `bytes`. True if there will be another review. */
static bool make_room(struct admission *admission, struct job *job, uint64_t bytes)
{
    struct catalog *catalog = admission->catalog;
    uint64_t shortfall = minus(bytes + reserve_beside(admission, job), unclaimed_bytes(admission));
    if (admission->mover.move.version || cleanup_pending(catalog->cleanup) ||
        expect_surplus(admission, shortfall))
        return true;
    struct idle_graphs idle = idle_graphs(admission, job);
    /* Indexes in host memory may be what keeps a graph from moving there. */
    if (!idle.with_indexes && idle.unmovable_bytes)
        idle.with_indexes = catalog_with_idle_host_indexes(catalog, job->version);
    if (idle.with_indexes) {
        catalog_free_indexes(idle.with_indexes);
        return true;
    }
    uint64_t own_indexes = own_idle_indexes_bytes(job);
    bool can_moves_do = idle.movable && shortfall <= idle.movable_bytes + own_indexes;
    if (!can_moves_do && (admission->admitted || idle.is_any_pinned))
        return true;
    if (own_indexes)
        catalog_free_indexes(job->version);
    else if (!idle.movable || bytes > minus(ceiling_of(admission, job), idle.unmovable_bytes))
        return admission->admitted ||
               (job->version && job->version->stored &&
                eviction_evict_one(job->persistence,
                                   (struct shortage){job->version, shortfall, true}));
    else if (!is_awaited_before(admission, idle.movable, job))
        start_move(admission, job, idle.movable, MOVE_TO_HOST);
    return true;
}

/* True if the job is to keep its place until the next review. */
static bool work_towards(struct admission *admission, struct job *job, uint64_t bytes)
{
    if (!lacks_graph(job) || admission->mover.move.version || !fits(admission, job, bytes))
        return make_room(admission, job, bytes);
    start_move(admission, job, job->version, MOVE_TO_ENGINE);
    return true;
}

static bool holds_dropped_graph(const struct job *job)
{
    return job->version && !job->version->is_named && job->version->csr.graph &&
           !version_is_out_of_core(job->version);
}

/* Whether a dropped graph's memory will come free when another job ends. A job that holds such a
 * graph never waits for that, or two could deadlock. Nor does a holder count whose client is not
 * reading its replies, which may last for ever. */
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

static void requeue_all(struct admission *admission, struct job_list *passed_over)
{
    for (struct job *job; (job = TAILQ_FIRST(passed_over));) {
        TAILQ_REMOVE(passed_over, job, admission_link);
        fair_queue_reinsert(&admission->waiting, &job->account->awaiting_memory, &job->queued);
    }
}

/* Cancels a move to the host that no job needs any more. A move to the engine is never cancelled,
 * so that retries with a short timeout succeed in the end. */
static void cancel_needless_move(struct admission *admission)
{
    const struct job *first = first_of(TAILQ_FIRST(&admission->waiting.users));
    if (admission->mover.move.direction == MOVE_TO_HOST && (!first || is_moving(first)))
        mover_cancel(&admission->mover);
}

/* Whether the first job would have to wait even if nothing passed it. */
static bool first_is_held_up(const struct admission *admission)
{
    const struct job *oldest = TAILQ_FIRST(&admission->promised);
    return admission->admitted > admission->backfilled || admission->mover.move.version ||
           (oldest && now_ms() - oldest->admitted_at > LONG_JOB_MS);
}

static bool may_pass(const struct admission *admission, const struct job *job, uint64_t bytes)
{
    const struct job *first = first_of(TAILQ_FIRST(&admission->waiting.users));
    return (job->account != first->account && !job->account->backfilled) ||
           (bytes <= small_job_bytes(admission) && first_is_held_up(admission));
}

/* For its user's first job. True if it has left the queue. */
static bool consider(struct admission *admission, struct job *job, struct job_list *passed_over)
{
    struct user_queue *user = &job->account->awaiting_memory;
    bool passes = user != TAILQ_FIRST(&admission->waiting.users);
    uint64_t bytes = next_need(admission, job);
    if (!check_quota(job, bytes)) {
        dequeue(admission, job);
        requeue_all(admission, passed_over);
        admission->on_decision(job);
        return true;
    }
    bool could_fit = bytes <= ceiling_of(admission, job);
    if (could_fit && passes && !may_pass(admission, job, bytes))
        return false;
    if (can_run(admission, job, bytes)) {
        if (host_indexes_make_room(job))
            return false;
        fair_queue_take(&admission->waiting, user, &job->queued);
        admit(admission, job, bytes, passes);
        return true;
    }
    if (could_fit && passes) {
        if (!cleanup_pending(
                admission->catalog->cleanup)) /* It may be making room for the first. */
            work_towards(admission, job, bytes);
        return false;
    }
    if (could_fit && work_towards(admission, job, bytes))
        return false;
    dequeue(admission, job);
    if (could_fit && expect_dropped_graph(admission, job)) {
        TAILQ_INSERT_TAIL(passed_over, job, admission_link);
    } else {
        requeue_all(admission, passed_over); /* They may have been waiting for this job. */
        refuse(admission, job, bytes);
    }
    return true;
}

void admission_review(struct admission *admission)
{
    if (admission->is_reviewing) /* A refusal has led back here; the loop below carries on. */
        return;
    admission->is_reviewing = true;
    struct job_list passed_over = TAILQ_HEAD_INITIALIZER(passed_over);
    for (struct user_queue *user = TAILQ_FIRST(&admission->waiting.users); user;)
        user = consider(admission, first_of(user), &passed_over)
                   ? TAILQ_FIRST(&admission->waiting.users)
                   : TAILQ_NEXT(user, link);
    requeue_all(admission, &passed_over);
    cancel_needless_move(admission);
    admission->is_reviewing = false;
}

void admission_enter(struct admission *admission, struct job *job)
{
    if (admission->waiting.count) {
        uint64_t bytes = next_need(admission, job);
        if (!check_quota(job, bytes)) {
            admission->on_decision(job);
            return;
        }
        if (bytes > ceiling_of(admission, job)) {
            refuse(admission, job, bytes);
            return;
        }
        if (bytes <= small_job_bytes(admission) && may_pass(admission, job, bytes) &&
            can_run(admission, job, bytes)) {
            admit(admission, job, bytes, true);
            return;
        }
    }
    fair_queue_push(&admission->waiting, &job->account->awaiting_memory, &job->queued,
                    job->priority, &job->request->client->turns[QUEUE_ADMISSION]);
    admission_review(admission);
}

void admission_end_promise(struct admission *admission, struct job *job)
{
    if (job->promised_bytes)
        TAILQ_REMOVE(&admission->promised, job, admission_link);
    job->account->promised_bytes -= job->promised_bytes;
    job->promised_bytes = 0;
}

void admission_leave(struct admission *admission, struct job *job)
{
    if (job->stage == STAGE_ADMISSION) {
        dequeue(admission, job);
        return;
    }
    admission_end_promise(admission, job);
    if (job->version)
        job->version->running_jobs--;
    admission->admitted--;
    admission->backfilled -= job->was_backfilled;
    job->account->backfilled -= job->was_backfilled;
}

/* A move that failed is not tried again for the same job, so every wait ends. */
static void charge_move(struct admission *admission, struct job *job, const struct move *move)
{
    job->control.transfer_ms += move->elapsed_ms;
    job->engine_ms += move->elapsed_ms;
    if (!move->failed || control_stopped(&move->control))
        return;
    if (move->direction == MOVE_TO_HOST && move->err.kind == ERR_OUT_OF_MEMORY) {
        move->version->unmovable_for = job->number;
        return;
    }
    admission_leave(admission, job);
    job->err = move->err;
    job->failed = true;
    admission->on_decision(job);
}

static void on_move_end(void *context, const struct move *move)
{
    struct admission *admission = context;
    struct error gone;
    struct job *job = registry_find(admission->registry, move->job_number, &gone);
    if (job)
        job->is_moving_graphs = false;
    if (job && job->stage == STAGE_ADMISSION)
        charge_move(admission, job, move);
    admission_review(admission);
}

bool admission_open(struct admission *admission, struct catalog *catalog,
                    struct budget *host_memory, const struct registry *registry,
                    void (*on_decision)(struct job *job), struct error *err)
{
    *admission =
        (struct admission){.catalog = catalog, .registry = registry, .on_decision = on_decision};
    fair_queue_init(&admission->waiting);
    TAILQ_INIT(&admission->promised);
    return mover_open(&admission->mover, catalog, host_memory, on_move_end, admission, err);
}

void admission_close(struct admission *admission)
{
    mover_close(&admission->mover);
}
