/* Where the host's time goes, for the tuning block_times. */
#pragma once

#include "gpu/stream.cuh"

#include <stdio.h>

enum phase { PHASE_HOST, PHASE_ALLOCATING, PHASE_UPLOADS, PHASE_KERNELS, PHASE_DOWNLOADS, PHASES };

struct stopwatch {
    double lap_started, ms[PHASES];
};

/* Leaves out the time since the last lap. */
static inline void stopwatch_start(struct stopwatch *watch)
{
    watch->lap_started = now_ms();
}

/* Returns the time that it added to `ended`. */
static inline double stopwatch_lap(struct stopwatch *watch, enum phase ended)
{
    double started = watch->lap_started;
    stopwatch_start(watch);
    watch->ms[ended] += watch->lap_started - started;
    return watch->lap_started - started;
}

static inline void stopwatch_print(const struct gpu_stream *stream, const struct stopwatch *watch,
                                   const char *work)
{
    if (stream->tuning->block_times)
        fprintf(stderr,
                "%s: host %.1f ms, allocating %.1f, uploads %.1f, waiting for kernels %.1f, "
                "downloads %.1f\n",
                work, watch->ms[PHASE_HOST], watch->ms[PHASE_ALLOCATING], watch->ms[PHASE_UPLOADS],
                watch->ms[PHASE_KERNELS], watch->ms[PHASE_DOWNLOADS]);
}
