/* Makes the entries of a struct job_impl (runtime/job.h) from functions that work on a gpu_stream.
 * Each runs between stream_begin() and stream_end(), so it reports failure through the stream.
 * `Run` is the job's own struct, which starts with a struct run. */
#pragma once

#include "gpu/stream.cuh"

template <void (*compute)(struct gpu_stream *, const struct job_args *)>
static bool gpu_compute(struct stream *base, const struct job_args *args, struct error *err)
{
    struct gpu_stream *stream = stream_begin(base, err);
    compute(stream, args);
    return stream_end(stream);
}

/* `release` frees what the run holds, though not the run itself. */
template <class Run, void (*release)(struct gpu_stream *, Run *)>
static void gpu_close(struct stream *base, struct run *run)
{
    struct error ignored;
    struct gpu_stream *stream = stream_begin(base, &ignored);
    release(stream, (Run *)run);
    stream_end(stream);
    free(run);
}

/* `begin` gets a zeroed run. If it fails, `release` gets the run as it was left. */
template <class Run, void (*begin)(struct gpu_stream *, Run *, const struct job_args *),
          void (*release)(struct gpu_stream *, Run *)>
static struct run *gpu_open(struct stream *base, const struct job_args *args, struct error *err)
{
    struct gpu_stream *stream = stream_begin(base, err);
    Run *run = host_zeroed<Run>(stream, 1);
    if (!run)
        return NULL;
    begin(stream, run, args);
    if (stream_end(stream))
        return (struct run *)run;
    gpu_close<Run, release>(base, (struct run *)run);
    return NULL;
}

/* gpu_entry<function>::call is a step, rows, take, split or merge. `function` has the arguments of
 * that, but for the error, and is not called for a job that has been stopped. */
template <auto function> struct gpu_entry;
template <class Run, class... Arguments, void (*function)(struct gpu_stream *, Run *, Arguments...)>
struct gpu_entry<function> {
    static bool call(struct stream *base, struct run *run, Arguments... arguments,
                     struct error *err)
    {
        struct gpu_stream *stream = stream_begin(base, err);
        if (!stream->failed)
            function(stream, (Run *)run, arguments...);
        return stream_end(stream);
    }
};
