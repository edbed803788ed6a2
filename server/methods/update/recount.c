#include "server/methods/update/recount.h"

#include "jobs/driver.h"

uint64_t recount_bytes(const struct job *job)
{
    struct job_args args = job_args_plainest(JOB_WITH_LIVE_TOTAL, job->version->csr.graph);
    return job_bytes(job->engine, &args);
}

enum step recount_step(struct recount *recount, struct job *job, struct stream *stream,
                       uint64_t *total)
{
    const struct job_driver *driver = job_drivers[JOB_WITH_LIVE_TOTAL];
    struct job_args args = job_args_plainest(JOB_WITH_LIVE_TOTAL, job->version->csr.graph);
    struct run *run = recount->run;
    bool ok = control_check(&job->control, &job->err) &&
              (run ? run->impl->step(stream, run, NULL, &job->err)
                   : (run = recount->run = job_open(stream, &args, &job->err)) != NULL);
    if (ok && !run->finished) {
        struct progress progress = driver->progress(NULL, run_results(run), run->progress);
        control_report(&job->control, progress.phase, progress.done, progress.total);
        return STEP_MORE;
    }
    if (ok)
        *total = driver->live_total(run_results(run));
    run_close(stream, run);
    recount->run = NULL;
    return ok ? STEP_DONE : STEP_FAILED;
}
