#include "gpu/stream.cuh"

#include <string.h>
#include <unistd.h>

static const unsigned GIVE_WAY_POLL_US = 100;

static struct gpu_stream *keep_if_ready(struct gpu_stream *stream)
{
    if (stream_end(stream))
        return stream;
    gpu_stream_close(&stream->base);
    return NULL;
}

struct gpu_stream *stream_open_bare(struct gpu_engine *engine, struct error *err)
{
    struct gpu_stream *stream = (struct gpu_stream *)calloc(1, sizeof *stream);
    if (!stream) {
        error_no_host_memory(err);
        return NULL;
    }
    stream->base.engine = &engine->base;
    stream->engine = engine;
    stream->tuning = &engine->tuning;
    stream_begin(&stream->base, err);
    stream_check(stream, cudaStreamCreateWithFlags(&stream->cuda, cudaStreamNonBlocking));
    stream_check(stream, cudaMallocHost((void **)&stream->mailbox, MAILBOX_BYTES));
    return keep_if_ready(stream);
}

struct stream *gpu_stream_open(struct engine *engine, struct error *err)
{
    struct gpu_stream *stream = stream_open_bare((struct gpu_engine *)engine, err);
    if (!stream)
        return NULL;
    if ((stream->slice_state = pool_alloc(stream->engine->pool, sizeof(struct slice_state), err))) {
        device_unpoison(stream->slice_state->address, sizeof(struct slice_state));
        stream_zero(stream, (void *)stream->slice_state->address, sizeof(struct slice_state));
    } else {
        stream_fail(stream);
    }
    return (struct stream *)keep_if_ready(stream);
}

void gpu_stream_close(struct stream *base)
{
    struct gpu_stream *stream = (struct gpu_stream *)base;
    if (stream->slice_state)
        pool_free(stream->engine->pool, NULL, stream->slice_state);
    if (stream->cuda)
        cudaStreamDestroy(stream->cuda);
    cudaFreeHost(stream->mailbox);
    free(stream);
}

struct gpu_stream *stream_begin(struct stream *base, struct error *err)
{
    /* Gives a new thread the device's context, which the pool's driver calls need. */
    static __thread bool device_is_current;
    if (!device_is_current)
        device_is_current = cudaSetDevice(0) == cudaSuccess;

    struct gpu_stream *stream = (struct gpu_stream *)base;
    stream->err = err;
    stream->failed = base->control && !control_check(base->control, err);
    if (__atomic_load_n(&stream->engine->faulted, __ATOMIC_RELAXED)) {
        error_set(err, ERR_DEVICE_FAULT, "the GPU had a fault in an earlier job; restart gqd");
        stream->failed = true;
    }
    return stream;
}

/* A sticky error is one that every later call gives too. So the context is asked, since no list of
 * errors would hold for every driver. */
static void note_any_fault(struct gpu_stream *stream)
{
    cudaError_t status = cudaStreamSynchronize(stream->cuda);
    if (status != cudaSuccess)
        error_set(stream->err, ERR_DEVICE_FAULT, "the GPU had a fault (%s); restart gqd",
                  cudaGetErrorString(status));
}

void stream_fail(struct gpu_stream *stream)
{
    stream->failed = true;
    if (stream->err->kind == ERR_BUSY) /* How any refusal by the card is first described. */
        note_any_fault(stream);
    if (stream->err->kind == ERR_DEVICE_FAULT)
        __atomic_store_n(&stream->engine->faulted, true, __ATOMIC_RELAXED);
}

void *host_checked(struct gpu_stream *stream, void *allocated)
{
    if (!allocated && !stream->failed) {
        error_no_host_memory(stream->err);
        stream_fail(stream);
    }
    return allocated;
}

void stream_check(struct gpu_stream *stream, cudaError_t status)
{
    stream->queued = true;
    if (status == cudaSuccess)
        return;
    cudaGetLastError(); /* Or the thread's next launch would report it again. */
    if (status == cudaErrorMemoryAllocation)
        error_set(stream->err, ERR_OUT_OF_MEMORY,
                  "CUDA is out of memory; retry, or lower --memory");
    else
        error_set(stream->err, ERR_BUSY, "the GPU refused a call (%s); retry, or use --engine cpu",
                  cudaGetErrorString(status));
    stream_fail(stream);
}

bool stream_end(struct gpu_stream *stream)
{
    if (stream->queued)
        stream_check(stream, cudaStreamSynchronize(stream->cuda));
    stream->queued = false;
    pool_settle(stream->engine->pool, &stream->memory);
    return !stream->failed;
}

bool stream_wait(struct gpu_stream *stream)
{
    if (stream_end(stream) && !control_check(stream->base.control, stream->err))
        stream_fail(stream);
    return !stream->failed;
}

void stream_hurry(struct gpu_stream *stream, bool hurries)
{
    __atomic_fetch_add(&stream->engine->hurrying_streams, hurries - stream->hurries,
                       __ATOMIC_RELAXED);
    stream->hurries = hurries;
}

void stream_give_way(struct gpu_stream *stream)
{
    for (uint64_t waited_us = 0;
         !stream->hurries && waited_us < stream->tuning->slice_us &&
         __atomic_load_n(&stream->engine->hurrying_streams, __ATOMIC_RELAXED);
         waited_us += GIVE_WAY_POLL_US)
        usleep(GIVE_WAY_POLL_US);
}

void stream_fill(struct gpu_stream *stream, void *device, uint8_t value, uint64_t bytes)
{
    if (!stream->failed && bytes)
        stream_check(stream, cudaMemsetAsync(device, value, bytes, stream->cuda));
}

void stream_zero(struct gpu_stream *stream, void *device, uint64_t bytes)
{
    stream_fill(stream, device, 0, bytes);
}

void stream_copy(struct gpu_stream *stream, void *to, const void *from, uint64_t bytes)
{
    if (!stream->failed && bytes)
        stream_check(stream,
                     cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream->cuda));
}

void stream_read_bytes(struct gpu_stream *stream, void *host, const void *device, size_t bytes)
{
    if (!stream->failed)
        stream_check(stream, cudaMemcpyAsync(stream->mailbox, device, bytes, cudaMemcpyDeviceToHost,
                                             stream->cuda));
    if (stream_wait(stream))
        memcpy(host, stream->mailbox, bytes);
    else
        memset(host, 0, bytes);
}
