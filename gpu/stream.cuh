/* A CUDA stream, and the host's side of working on it.
 *
 * Failure is sticky. Between stream_begin() and stream_end(), the first failure or stop request is
 * recorded, and from then on launches and copies do nothing, allocations give NULL and reads give
 * 0. So a sequence of steps needs no check after each, only before the host acts on a result. */
#pragma once

#include <cuda_runtime.h>
#include <stdlib.h>

extern "C" {
#include "gpu/memory/pool.h"
#include "gpu/tuning.h"
#include "graph/model.h"
#include "runtime/arithmetic.h"
}

/* Tell the emulator in tests/simt which bytes of the pool may be touched, and which streams do not
 * keep step with the kernels. */
#ifdef __CUDACC__
#define device_poison(address, bytes) ((void)0)
#define device_unpoison(address, bytes) ((void)0)
#define device_scribble(address, bytes) ((void)0)
#define device_delay_copies(stream) ((void)0)
#endif

enum {
    WARP_THREADS = 32,
    BLOCK_THREADS = 256,
    BLOCK_WARPS = BLOCK_THREADS / WARP_THREADS,
    MAILBOX_BYTES = 16 << 10,
};

struct heap_figures {
    uint64_t used, reserved, stranded;
};

struct gpu_engine {
    struct engine base;
    struct tuning tuning;
    struct pool *pool;
    uint32_t multiprocessors;
    uint32_t slice_cycles;
    uint64_t shared_bytes; /* The most dynamic shared memory that a kernel may ask for. */

    /* For freeing a version's lists, which takes kernels but happens outside any job. */
    struct gpu_stream *cleanup_stream;
    pthread_mutex_t cleanup_lock;

    /* Shared between threads. */
    bool faulted;
    struct staging *idle_stagings; /* See gpu/copies.cu. */
    struct heap_figures heaps;     /* Summed over all of them. */
    uint32_t hurrying_streams;
    uint64_t allocations; /* Counted only under tuning.failing_allocations. */
};

/* Of gpu/slice.cuh. In device memory, and all zero between launches. */
struct slice_state {
    uint64_t found;
    uint32_t tickets, blocks_finished;
};

struct gpu_stream {
    struct stream base;
    struct gpu_engine *engine;
    const struct tuning *tuning;
    cudaStream_t cuda;
    struct pool_stream memory;

    struct pool_block *slice_state; /* See slice.cuh. */
    uint64_t *mailbox;              /* Pinned host memory that kernels can write. */

    struct error *err;
    bool failed;
    bool queued; /* Something has been put on the stream since it was last waited for. */
    bool hurries;
};

/* A stream that holds none of the pool, and so cannot run slices. */
struct gpu_stream *stream_open_bare(struct gpu_engine *engine, struct error *err);
struct stream *gpu_stream_open(struct engine *engine, struct error *err);
void gpu_stream_close(struct stream *stream);

struct gpu_stream *stream_begin(struct stream *stream, struct error *err);
/* Waits for the stream. True if nothing has failed. */
bool stream_end(struct gpu_stream *stream);

/* Waits for the stream, and sees whether the job has been stopped. True if nothing has failed. */
bool stream_wait(struct gpu_stream *stream);
/* Records the status of a CUDA call that queued work. */
void stream_check(struct gpu_stream *stream, cudaError_t status);
/* Records a failure that the caller has just described in stream->err. */
void stream_fail(struct gpu_stream *stream);

/* Passes on what malloc() or calloc() gave, and fails the stream if that is NULL. */
void *host_checked(struct gpu_stream *stream, void *allocated);

/* Host memory outside any budget, for free(). */
template <class T> static T *host_zeroed(struct gpu_stream *stream, uint64_t count)
{
    return (T *)host_checked(stream, calloc(count, sizeof(T)));
}

/* A chain of short launches would wait for a slice of a long job at every link. So while a stream
 * hurries, the others hold their next slice back, though for no longer than one lasts. */
void stream_hurry(struct gpu_stream *stream, bool hurries);
void stream_give_way(struct gpu_stream *stream);

void stream_fill(struct gpu_stream *stream, void *device, uint8_t value, uint64_t bytes);
void stream_zero(struct gpu_stream *stream, void *device, uint64_t bytes);
void stream_copy(struct gpu_stream *stream, void *to, const void *from, uint64_t bytes);
/* Waits. Up to MAILBOX_BYTES, which are zeros if anything has failed. */
void stream_read_bytes(struct gpu_stream *stream, void *host, const void *device, size_t bytes);

template <class T> static T stream_read(struct gpu_stream *stream, const T *device)
{
    static_assert(sizeof(T) <= MAILBOX_BYTES);
    T value;
    stream_read_bytes(stream, &value, device, sizeof value);
    return value;
}

/* The bits needed for every value up to `largest`; at least 1. */
static inline int bits_for(uint64_t largest)
{
    return 64 - __builtin_clzll(largest | 1);
}

/* With `shared_bytes` of dynamic shared memory; see dynamic_shared(). */
template <class... Parameters, class... Arguments>
static void launch_shared(struct gpu_stream *stream, void (*kernel)(Parameters...), uint64_t blocks,
                          uint32_t threads, uint32_t shared_bytes, Arguments... arguments)
{
    if (stream->failed || blocks == 0)
        return;
#ifdef __CUDACC__
    if (shared_bytes) /* The limit is the kernel's, for all streams, so it is never lowered. */
        stream_check(stream,
                     cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                          (int)stream->engine->shared_bytes));
    kernel<<<(unsigned)blocks, threads, shared_bytes, stream->cuda>>>(arguments...);
#else
    simt_launch((unsigned)blocks, threads, shared_bytes, [&] { kernel(arguments...); });
#endif
    stream_check(stream, cudaGetLastError());
}

template <class... Parameters, class... Arguments>
static void launch(struct gpu_stream *stream, void (*kernel)(Parameters...), uint64_t blocks,
                   uint32_t threads, Arguments... arguments)
{
    launch_shared(stream, kernel, blocks, threads, 0, arguments...);
}

/* A thread for each of `count` items, and up to a block more; see thread_index(). */
template <class... Parameters, class... Arguments>
static void launch_each(struct gpu_stream *stream, void (*kernel)(Parameters...), uint64_t count,
                        Arguments... arguments)
{
    launch(stream, kernel, divide_up(count, BLOCK_THREADS), BLOCK_THREADS, arguments...);
}

/* For a kernel that steps through `count` items by gridDim.x * blockDim.x, so as to sum them with
 * few atomics. There are enough blocks that they even out. */
template <class... Parameters, class... Arguments>
static void launch_strided(struct gpu_stream *stream, void (*kernel)(Parameters...), uint64_t count,
                           Arguments... arguments)
{
    const uint64_t blocks_per_multiprocessor = 32;
    uint64_t blocks = stream->engine->multiprocessors * blocks_per_multiprocessor;
    launch(stream, kernel, smaller(divide_up(count, BLOCK_THREADS), blocks), BLOCK_THREADS,
           arguments...);
}
