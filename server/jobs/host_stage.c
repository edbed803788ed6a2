#include "server/jobs/host_stage.h"

#include "runtime/arithmetic.h"
#include "runtime/fair_share.h"
#include "runtime/host_limits.h"
#include "server/access/foreign.h"
#include "server/loop/thread_cache.h"

static bool read_input(struct job *job)
{
    for (size_t i = 0; job->has_foreign_fds && i < job->request->fd_count; i++)
        if (!foreign_check_descriptor(job->request->fds[i], i, &job->err))
            return false;
    if (!job->reads)
        return true;
    double started = now_ms();
    bool ok = job->type->read(job);
    job->read_ms = now_ms() - started;
    return ok;
}

/* For an update this is the rest of reading its input. For any other job it is preparation. */
static void resolve(struct job *job)
{
    double started = now_ms(), prepared_before = job->control.prepare_ms;
    job->failed = !job->type->resolve(job);
    if (job->type->take_turn)
        job->read_ms += now_ms() - started;
    else
        job->engine_ms += job->control.prepare_ms - prepared_before;
}

static void run(void *context)
{
    struct job *job = context;
    double started = now_ms();
    if (job->stage == STAGE_READ) {
        job->failed = !read_input(job);
    } else if (job->stage == STAGE_RESOLVE) {
        resolve(job);
    } else if (job->stage == STAGE_STORE) {
        job->failed = !job->type->store(job);
        job->store_ms += now_ms() - started;
    } else {
        job->failed = !job->type->write(job);
        job->write_ms += now_ms() - started;
    }
}

/* Where the system limits threads, parallel loops take half and the daemon's other threads some
 * more, so these get a third. Jobs with descriptors, which can stall, get at most half of those
 * that are left, so that their user's other jobs still run. */
static bool may_claim(const struct host_stages *stages, const struct job *job)
{
    uint64_t most = host_limits().tasks / 3 + 1;
    most = smaller(most, MAX_HOST_STAGES);
    uint64_t reserve = job->request->fd_count ? most : most / RESERVE_DIVISOR;
    return fair_share_left(job->account->threads, most - stages->claims, reserve) > 0;
}

static bool start_thread(const struct host_stages *stages, struct job *job, struct task *task)
{
    if (!job->has_thread_claim && !may_claim(stages, job))
        return error_set(&job->err, ERR_BUSY,
                         "%zu jobs are reading or writing already, and %zu of them are yours; "
                         "retry later",
                         stages->claims, job->account->threads);
    return thread_cache_run(task, job->inbox) ||
           error_set(&job->err, ERR_BUSY,
                     "the system's limit on tasks leaves no thread for this job; retry later");
}

static bool is_admitted(const struct job *job)
{
    return job->stage == STAGE_ENGINE || job->stage == STAGE_STORE;
}

static bool start(struct host_stages *stages, struct job *job, struct task *task)
{
    job->has_started = true;
    if (!start_thread(stages, job, task)) {
        job->failed = true;
        return false;
    }
    if (!job->has_thread_claim) {
        job->has_thread_claim = true;
        stages->claims++;
        job->account->threads++;
        stages->streams += is_admitted(job);
    }
    return true;
}

bool host_stage_start(struct host_stages *stages, struct job *job, enum job_stage stage)
{
    job->stage = stage;
    job->handback.work = run;
    return start(stages, job, &job->handback);
}

static void flush(void *context)
{
    struct job *job = context;
    job->type->flush(job);
}

bool host_stage_flush(struct host_stages *stages, struct job *job, void (*on_end)(void *job))
{
    job->type->begin_flush(job);
    job->flush = (struct task){flush, on_end, job};
    return start(stages, job, &job->flush);
}

void host_stage_leave(struct host_stages *stages, struct job *job)
{
    if (!job->has_thread_claim)
        return;
    job->has_thread_claim = false;
    stages->claims--;
    job->account->threads--;
    stages->streams -= is_admitted(job);
}
