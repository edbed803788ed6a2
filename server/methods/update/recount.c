#include "server/methods/update/recount.h"

static const struct triangle_query total_only = {.per = PER_GRAPH};

uint64_t recount_bytes(const struct job *job)
{
    struct engine *engine = job->engine;
    return engine->ops->triangles_bytes(engine, job->version->csr.graph, &total_only);
}

static enum step count_some(struct recount *recount, struct job *job, struct stream *stream)
{
    const struct engine_ops *ops = stream->engine->ops;
    struct triangle_run *run = recount->run;
    if (!control_check(&job->control, &job->err))
        return STEP_FAILED;
    if (!run) {
        recount->run =
            ops->triangles_prepare(stream, job->version->csr.graph, &total_only, &job->err);
        return recount->run ? STEP_MORE : STEP_FAILED;
    }
    if (recount->next_unit == run->units)
        return STEP_DONE;
    control_report(&job->control, "counting", recount->next_unit, run->units);
    return ops->triangles_run(stream, run, &recount->next_unit, run->units, &job->err)
               ? STEP_MORE
               : STEP_FAILED;
}

enum step recount_step(struct recount *recount, struct job *job, struct stream *stream,
                       uint64_t *total)
{
    enum step outcome = count_some(recount, job, stream);
    if (outcome != STEP_MORE && recount->run) {
        *total = recount->run->triangles;
        stream->engine->ops->triangles_free(stream, recount->run);
        recount->run = NULL;
    }
    return outcome;
}
