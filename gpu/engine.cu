/* Opens the card, and gathers the GPU's functions into the engine interface. */
#include "gpu/copies.cuh"
#include "gpu/graph/graph.cuh"
#include "gpu/graph/image.cuh"
#include "gpu/graph/rows.cuh"
#include "gpu/out_of_core/out_of_core.cuh"
#include "gpu/update/update.cuh"

extern "C" {
#include "gpu/gpu.h"
#include "jobs/table.h"
}

#include <stdio.h>
#include <stdlib.h>

/* The rest is left for CUDA's own needs, and for whoever else uses the card. */
static const double DEFAULT_FRACTION_OF_FREE = 0.9;
/* The hardware has eight work queues by default; more streams would wait on one another. */
static const int DEFAULT_STREAMS = 8;
/* The most that a kernel with dynamic shared memory declares beside it. */
static const uint64_t STATIC_SHARED_BYTES = 1024;
/* From this compute capability on, the product of bits (bit_product.cuh) is emulated. */
static const int FIRST_MAJOR_WITHOUT_BIT_PRODUCT = 10;

static void close_engine(struct engine *base)
{
    struct gpu_engine *engine = (struct gpu_engine *)base;
    stagings_free(engine);
    if (engine->cleanup_stream)
        gpu_stream_close(&engine->cleanup_stream->base);
    if (engine->pool)
        pool_close(engine->pool);
    pthread_mutex_destroy(&engine->cleanup_lock);
    free(engine);
}

static struct engine_memory memory(struct engine *base)
{
    struct gpu_engine *engine = (struct gpu_engine *)base;
    struct engine_memory figures = pool_statistics(engine->pool);
    figures.heap_used = __atomic_load_n(&engine->heaps.used, __ATOMIC_RELAXED);
    figures.heap_reserved = __atomic_load_n(&engine->heaps.reserved, __ATOMIC_RELAXED);
    figures.heap_stranded = __atomic_load_n(&engine->heaps.stranded, __ATOMIC_RELAXED);
    return figures;
}

static bool healthy(struct engine *base)
{
    return !__atomic_load_n(&((struct gpu_engine *)base)->faulted, __ATOMIC_RELAXED);
}

static void trim(struct stream *base)
{
    struct error ignored;
    struct gpu_stream *stream = stream_begin(base, &ignored);
    stream_check(stream,
                 cudaStreamSynchronize(stream->cuda)); /* Shows a fault that no job has met. */
    if (stream_end(stream))
        pool_trim(stream->engine->pool);
}

#define DECLARE(name, ...) extern "C" const struct job_impl gpu_##name, gpu_##name##_out_of_core;
JOBS(DECLARE)
#define IMPLS(name, gpu, ...) JOB_IMPLS_##gpu(gpu_##name, gpu_##name##_out_of_core)
static const struct job_impls gpu_jobs[] = {JOBS(IMPLS)};

static const struct engine_ops gpu_ops = {
    .close = close_engine,
    .memory = memory,
    .healthy = healthy,
    .trim = trim,
    .stream_open = gpu_stream_open,
    .stream_close = gpu_stream_close,
    .build_bytes = gpu_build_bytes,
    .build = gpu_build,
    .build_rows_bytes = gpu_build_rows_bytes,
    .build_rows = gpu_build_rows,
    .generate_bytes = gpu_generate_bytes,
    .generate = gpu_generate,
    .graph_free = gpu_graph_free,
    .to_image = gpu_to_image,
    .from_image_bytes = gpu_from_image_bytes,
    .from_image = gpu_from_image,
    .update_bytes = gpu_update_bytes,
    .update = gpu_update,
    .job_bytes = engine_job_bytes,
    .job_open = engine_job_open,
};

static __global__ void probe()
{
}

static bool open_device(struct gpu_engine *engine, const char *tuning, uint64_t *budget,
                        struct error *err)
{
    /* Loading a kernel at its first launch would stall every other stream. */
    setenv("CUDA_MODULE_LOADING", "EAGER", 0);

    cudaDeviceProp device;
    cudaFuncAttributes code;
    size_t free_bytes, total_bytes;
    int kilohertz;
    cudaError_t status;
    if ((status = cudaSetDevice(0)) || (status = cudaGetDeviceProperties(&device, 0)) ||
        (status = cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0)) ||
        (status = cudaFuncGetAttributes(&code, probe)) || /* Is there code for this card? */
        (status = cudaMemGetInfo(&free_bytes, &total_bytes)))
        return error_set(err, ERR_NOT_FOUND, "%s",
                         status == cudaErrorInsufficientDriver
                             ? "the NVIDIA driver is absent, or older than this build's CUDA"
                             : cudaGetErrorString(status));
    if (*budget > total_bytes)
        return error_set(err, ERR_INVALID_PARAMS,
                         "the memory budget of %llu bytes is more than the card's %zu",
                         (unsigned long long)*budget, total_bytes);
    if (*budget == 0)
        *budget = (uint64_t)((double)free_bytes * DEFAULT_FRACTION_OF_FREE);

    snprintf(engine->base.device, sizeof engine->base.device, "%s", device.name);
    engine->base.device_bytes = total_bytes;
    engine->multiprocessors = (uint32_t)device.multiProcessorCount;
    engine->shared_bytes = device.sharedMemPerBlockOptin - STATIC_SHARED_BYTES;
    engine->slice_cycles = (uint32_t)(engine->tuning.slice_us * (uint64_t)kilohertz / 1000);
    /* The dense core's price was measured on Hopper. Without a core a count is never far off. */
    if (device.major >= FIRST_MAJOR_WITHOUT_BIT_PRODUCT)
        engine->tuning.core_min_edges = UINT64_MAX;
    return tuning_change(&engine->tuning, tuning, err);
}

/* Does what every job needs, so that a card that refuses any of it is known at the start. */
static bool try_card(struct gpu_engine *engine, struct error *err)
{
    struct gpu_stream *stream = (struct gpu_stream *)gpu_stream_open(&engine->base, err);
    if (!stream)
        return err->needed > 0; /* A budget too small for a stream is not the card's fault. */
    launch(stream, probe, 1, 1);
    bool ok = stream_end(stream);
    gpu_stream_close(&stream->base);
    return ok;
}

struct engine *gpu_engine_open(uint64_t budget, const char *tuning, struct error *err)
{
    struct gpu_engine *engine = (struct gpu_engine *)calloc(1, sizeof *engine);
    if (!engine) {
        error_no_host_memory(err);
        return NULL;
    }
    engine->base.ops = &gpu_ops;
    engine->base.jobs = gpu_jobs;
    engine->base.job_count = JOB_COUNT;
    engine->base.out_of_core = &gpu_out_of_core_ops;
    engine->base.name = "gpu";
    engine->base.default_streams = DEFAULT_STREAMS;
    pthread_mutex_init(&engine->cleanup_lock, NULL);
    if (tuning_parse(&engine->tuning, tuning, err) && open_device(engine, tuning, &budget, err) &&
        (engine->pool = pool_open(budget, err)) &&
        (engine->cleanup_stream = stream_open_bare(engine, err)) && try_card(engine, err))
        return &engine->base;
    close_engine(&engine->base);
    if (err->kind != ERR_INVALID_PARAMS) {
        struct error cause = *err;
        error_set(err, ERR_NOT_FOUND, "no usable GPU: %s", cause.message);
    }
    return NULL;
}
