#include "runtime/engine.h"

static const struct job_impl *impl_for(const struct engine *engine, const struct job_args *args)
{
    const struct job_impls *impls = &engine->jobs[args->job];
    return args->is_out_of_core ? impls->out_of_core : impls->resident;
}

uint64_t engine_job_bytes(struct engine *engine, const struct job_args *args)
{
    const struct job_impl *impl = impl_for(engine, args);
    return impl ? impl->bytes(engine, args) : 0;
}

struct run *engine_job_open(struct stream *stream, const struct job_args *args, struct error *err)
{
    /* Nothing writes to it, and closing it does nothing. */
    static const struct job_impl nothing_left;
    static struct run computed = {.impl = &nothing_left, .finished = true, .progress = 1};

    const struct job_impl *impl = impl_for(stream->engine, args);
    if (!impl) {
        error_set(err, ERR_INVALID_REQUEST,
                  "the %s engine cannot run this job; use a daemon with another --engine",
                  stream->engine->name);
        return NULL;
    }
    if (impl->compute)
        return impl->compute(stream, args, err) ? &computed : NULL;
    struct run *run = impl->open(stream, args, err);
    if (run)
        run->impl = impl;
    return run;
}
