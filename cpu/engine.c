/* Opens the engine and gathers its operations. */
#include "cpu/cpu.h"

#include "cpu/graph/generate.h"
#include "cpu/graph/graph.h"
#include "cpu/graph/image.h"
#include "cpu/out_of_core/out_of_core.h"
#include "cpu/sets/levels.h"
#include "cpu/update/update.h"
#include "jobs/table.h"
#include "runtime/host_limits.h"

#include <stdio.h>
#include <stdlib.h>

/* One job can fill every core. Further streams let short jobs pass a long build. */
enum { DEFAULT_STREAMS = 4 };

static void close_engine(struct engine *engine)
{
    free(engine);
}

static struct engine_memory report_memory(struct engine *engine)
{
    return allocator_report(&cpu_engine_of(engine)->allocator);
}

static bool always_healthy(struct engine *engine)
{
    (void)engine;
    return true;
}

/* What is freed goes straight back to the C library. */
static void trim(struct stream *stream)
{
    (void)stream;
}

/* All streams share one pool of threads, so a stream has no state of its own. */
static struct stream *open_stream(struct engine *engine, struct error *err)
{
    struct stream *stream = malloc(sizeof *stream);
    if (stream)
        *stream = (struct stream){.engine = engine};
    else
        error_no_host_memory(err);
    return stream;
}

static void close_stream(struct stream *stream)
{
    free(stream);
}

#define DECLARE(name, ...) extern const struct job_impl cpu_##name;
JOBS(DECLARE)
#define IMPLS(name, gpu, cpu, ...) JOB_IMPLS_##cpu(cpu_##name, cpu_out_of_core_job)
static const struct job_impls cpu_jobs[] = {JOBS(IMPLS)};

static const struct engine_ops cpu_ops = {
    .close = close_engine,
    .memory = report_memory,
    .healthy = always_healthy,
    .trim = trim,
    .stream_open = open_stream,
    .stream_close = close_stream,
    .build_bytes = cpu_build_bytes,
    .build = cpu_build,
    .generate_bytes = cpu_generate_bytes,
    .generate = cpu_generate,
    .graph_free = cpu_graph_free,
    .to_image = cpu_to_image,
    .from_image_bytes = cpu_from_image_bytes,
    .from_image = cpu_from_image,
    .update_bytes = cpu_update_bytes,
    .update = cpu_update,
    .job_bytes = engine_job_bytes,
    .job_open = engine_job_open,
};

struct engine *cpu_engine_open_tuned(uint64_t budget, const struct cpu_tuning *tuning,
                                     struct error *err)
{
    struct cpu_engine *engine = malloc(sizeof *engine);
    if (!engine) {
        error_no_host_memory(err);
        return NULL;
    }
    uint64_t host_bytes = host_limits().memory_bytes;
    *engine = (struct cpu_engine){
        .base = {.ops = &cpu_ops,
                 .jobs = cpu_jobs,
                 .job_count = JOB_COUNT,
                 .name = "cpu",
                 .device_bytes = host_bytes,
                 .default_streams = DEFAULT_STREAMS,
                 .out_of_core = &cpu_out_of_core_ops},
        .tuning = *tuning,
        .sets = set_kernels_up_to(tuning->vectors),
        .allocator = {.budget.limit = budget ? budget : host_bytes / 2,
                      .failing_allocations = tuning->failing_allocations},
    };
    snprintf(engine->base.device, sizeof engine->base.device, "%u thread%s, %s", tuning->threads,
             tuning->threads == 1 ? "" : "s", engine->sets->name);
    return &engine->base;
}

struct engine *cpu_engine_open(uint64_t budget, struct error *err)
{
    struct cpu_tuning tuning = cpu_default_tuning();
    if (!cpu_tuning_parse(&tuning, getenv("GQD_TUNING"), err))
        return NULL;
    return cpu_engine_open_tuned(budget, &tuning, err);
}
