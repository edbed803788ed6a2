#include "gpu/copies.cuh"

extern "C" {
#include "runtime/counted.h"
#include "runtime/steps.h"
}

#include <string.h>

enum {
    PAGE_BYTES = 4096,
    HUGE_PAGE_BYTES = 2 << 20,
    /* One thread copies a fifth as fast as the bus, and touches new pages slower still. */
    STAGING_THREADS = 12,
#ifdef __CUDACC__
    PIECE_BYTES = HUGE_PAGE_BYTES,
#else
    PIECE_BYTES = PAGE_BYTES, /* So that the emulator's small graphs take many. */
#endif
    /* Below this, the driver's own staging on one thread is done before ours has begun. */
    LEAST_STAGED_BYTES = 2 * PIECE_BYTES,
};

/* ---- Pinned memory */

struct new_pages {
    char *first;
    uint64_t bytes;
};

static bool touch_pages(void *context, size_t index, struct error *)
{
    const struct new_pages *pages = (const struct new_pages *)context;
    for (uint64_t at = index * HUGE_PAGE_BYTES; at < step_end(index, HUGE_PAGE_BYTES, pages->bytes);
         at += PAGE_BYTES)
        pages->first[at] = 0;
    return true;
}

/* Lies just before the first page. */
struct pinned_head {
    void *block; /* The counted one. */
    bool is_registered;
};

static struct pinned_head *head_of(void *memory)
{
    return (struct pinned_head *)memory - 1;
}

/* Whole pages are pinned, so none is shared with another allocation. */
void *pinned_alloc(struct gpu_stream *stream, struct budget *budget, uint64_t bytes)
{
    bytes = round_up(larger<uint64_t>(bytes, 1), PAGE_BYTES);
    uint64_t slack = sizeof(struct pinned_head) + PAGE_BYTES;
    char *block = stream->failed ? NULL : (char *)counted_alloc(budget, bytes + slack, stream->err);
    struct new_pages pages = {(char *)(((uintptr_t)block + slack) / PAGE_BYTES * PAGE_BYTES),
                              bytes};
    /* The driver would fault them in on one thread. */
    if (!block || !run_steps(touch_pages, &pages, divide_up(bytes, HUGE_PAGE_BYTES), bytes / 64,
                             stream->base.control, stream->err)) {
        stream_fail(stream);
        counted_free(block);
        return NULL;
    }
    cudaError_t status = cudaHostRegister(pages.first, bytes, cudaHostRegisterDefault);
    cudaGetLastError(); /* A fault, unlike a refusal, will show again at the next call. */
    *head_of(pages.first) = {block, status == cudaSuccess};
    return pages.first;
}

void pinned_free(void *memory)
{
    if (!memory)
        return;
    if (head_of(memory)->is_registered)
        cudaHostUnregister(memory);
    counted_free(head_of(memory)->block);
}

/* ---- Staging */

/* Each thread has two buffers: the bus works on one while the thread works on the other. */
struct staging {
    struct staging *next;
    cudaStream_t cuda;
    char *buffers;
    cudaEvent_t copied[2 * STAGING_THREADS];
};

/* There is a staging for each stream at most, whatever the input. */
static struct budget unlimited = {UINT64_MAX};
static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;

static void staging_free(struct staging *staging)
{
    if (staging->cuda)
        cudaStreamDestroy(staging->cuda);
    for (cudaEvent_t event : staging->copied)
        if (event)
            cudaEventDestroy(event);
    pinned_free(staging->buffers);
    free(staging);
}

void stagings_free(struct gpu_engine *engine)
{
    while (struct staging *staging = engine->idle_stagings) {
        engine->idle_stagings = staging->next;
        staging_free(staging);
    }
}

static struct staging *staging_take(struct gpu_stream *stream)
{
    pthread_mutex_lock(&idle_lock);
    struct staging *staging = stream->engine->idle_stagings;
    if (staging)
        stream->engine->idle_stagings = staging->next;
    pthread_mutex_unlock(&idle_lock);
    if (staging)
        return staging;

    if (!(staging = host_zeroed<struct staging>(stream, 1)))
        return NULL;
    stream_check(stream, cudaStreamCreateWithFlags(&staging->cuda, cudaStreamNonBlocking));
    for (cudaEvent_t &event : staging->copied)
        stream_check(stream, cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    staging->buffers = (char *)pinned_alloc(stream, &unlimited, 2 * STAGING_THREADS * PIECE_BYTES);
    if (stream->failed) {
        staging_free(staging);
        return NULL;
    }
    device_delay_copies(staging->cuda);
    return staging;
}

static void staging_give(struct gpu_engine *engine, struct staging *staging)
{
    pthread_mutex_lock(&idle_lock);
    staging->next = engine->idle_stagings;
    engine->idle_stagings = staging;
    pthread_mutex_unlock(&idle_lock);
}

struct staged_copy {
    struct staging *staging;
    const struct control *control;
    cudaMemcpyKind direction;

    pthread_mutex_t lock; /* For the rest. */
    const struct copy_range *range, *end;
    uint64_t taken; /* Of that range. */
    cudaError_t status;
};

/* Consecutive bytes on the card. An upload's may be gathered from several ranges on the host. */
struct piece {
    const struct copy_range *range;
    uint64_t offset, bytes;
};

static char *destination_of(struct piece piece)
{
    return (char *)piece.range->to + piece.offset;
}

/* Empty when there is no more to do. A download's pieces end where the host's huge pages do, so
 * that no two threads fault the same one in. An upload's are half as large: the bus idles until the
 * first is ready, and the threads while the last are sent. */
static struct piece take_piece(struct staged_copy *copy, cudaError_t status)
{
    bool uploads = copy->direction == cudaMemcpyHostToDevice;
    struct piece piece = {};
    pthread_mutex_lock(&copy->lock);
    if (status != cudaSuccess)
        copy->status = status;
    if (copy->status != cudaSuccess || control_stopped(copy->control))
        copy->range = copy->end;
    for (uint64_t most = 1; copy->range < copy->end && piece.bytes < most;) {
        if (!piece.bytes) {
            piece = {copy->range, copy->taken};
            most = uploads ? PIECE_BYTES / 2
                           : PIECE_BYTES - (uintptr_t)destination_of(piece) % PIECE_BYTES;
        } else if (!uploads ||
                   (uintptr_t)copy->range->to != (uintptr_t)destination_of(piece) + piece.bytes) {
            break;
        }
        uint64_t bytes = smaller(copy->range->bytes - copy->taken, most - piece.bytes);
        piece.bytes += bytes;
        if ((copy->taken += bytes) == copy->range->bytes) {
            copy->range++;
            copy->taken = 0;
        }
    }
    pthread_mutex_unlock(&copy->lock);
    return piece;
}

static void gather(char *pinned, struct piece piece)
{
    for (; piece.bytes; piece.range++, piece.offset = 0) {
        uint64_t bytes = smaller(piece.range->bytes - piece.offset, piece.bytes);
        if (bytes)
            pinned = (char *)mempcpy(pinned, (const char *)piece.range->from + piece.offset, bytes);
        piece.bytes -= bytes;
    }
}

static cudaError_t start_piece(struct staged_copy *copy, size_t buffer, struct piece piece)
{
    struct staging *staging = copy->staging;
    char *pinned = staging->buffers + buffer * PIECE_BYTES;
    struct copy_range range = {pinned, (const char *)piece.range->from + piece.offset};
    if (copy->direction == cudaMemcpyHostToDevice) {
        gather(pinned, piece);
        range = {destination_of(piece), pinned};
    }
    cudaError_t status =
        cudaMemcpyAsync(range.to, range.from, piece.bytes, copy->direction, staging->cuda);
    return status ? status : cudaEventRecord(staging->copied[buffer], staging->cuda);
}

static cudaError_t finish_piece(struct staged_copy *copy, size_t buffer, struct piece piece)
{
    cudaError_t status = cudaEventSynchronize(copy->staging->copied[buffer]);
    if (status == cudaSuccess && copy->direction == cudaMemcpyDeviceToHost)
        memcpy(destination_of(piece), copy->staging->buffers + buffer * PIECE_BYTES, piece.bytes);
    return status;
}

static bool carry_pieces(void *context, size_t thread, struct error *)
{
    struct staged_copy *copy = (struct staged_copy *)context;
    struct piece started = {};
    cudaError_t status = cudaSuccess;
    for (size_t buffer = 2 * thread;; buffer ^= 1) {
        struct piece piece = take_piece(copy, status);
        if (piece.bytes == 0 && started.bytes == 0)
            return true;
        if (piece.bytes)
            status = start_piece(copy, buffer, piece);
        if (started.bytes && status == cudaSuccess)
            status = finish_piece(copy, buffer ^ 1, started);
        started = piece;
    }
}

static uint64_t total_bytes(const struct copy_range *ranges, size_t count)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += ranges[i].bytes;
    return bytes;
}

static void staged(struct gpu_stream *stream, const struct copy_range *ranges, size_t count,
                   cudaMemcpyKind direction)
{
    uint64_t bytes = total_bytes(ranges, count);
    struct staging *staging = stream->failed || bytes == 0 ? NULL : staging_take(stream);
    if (!staging)
        return;
    struct staged_copy copy = {staging, stream->base.control, direction, PTHREAD_MUTEX_INITIALIZER,
                               ranges,  ranges + count};
    bool ran =
        run_steps(carry_pieces, &copy, STAGING_THREADS, bytes / 32, copy.control, stream->err);
    if (!ran || !control_check(copy.control, stream->err))
        stream_fail(stream);
    stream_check(stream, copy.status);
    stream_check(stream, cudaStreamSynchronize(staging->cuda));
    staging_give(stream->engine, staging);
}

void staged_upload(struct gpu_stream *stream, const struct copy_range *ranges, size_t count)
{
    staged(stream, ranges, count, cudaMemcpyHostToDevice);
}

void staged_download(struct gpu_stream *stream, const struct copy_range *ranges, size_t count)
{
    staged(stream, ranges, count, cudaMemcpyDeviceToHost);
}

/* ---- In turn with the kernels */

template <class Copy> static void in_turn(struct gpu_stream *stream, Copy copy)
{
    if (!stream_wait(stream))
        return;
    double started = now_ms();
    copy();
    stream_wait(stream);
    stream->base.control->transfer_ms += now_ms() - started;
}

static void copy_directly(struct gpu_stream *stream, struct copy_range range,
                          cudaMemcpyKind direction)
{
    if (range.bytes && !stream->failed)
        stream_check(stream,
                     cudaMemcpyAsync(range.to, range.from, range.bytes, direction, stream->cuda));
}

static void transfer(struct gpu_stream *stream, const struct copy_range *ranges, size_t count,
                     cudaMemcpyKind direction)
{
    in_turn(stream, [&] {
        if (total_bytes(ranges, count) >= LEAST_STAGED_BYTES)
            return staged(stream, ranges, count, direction);
        for (size_t i = 0; i < count; i++)
            copy_directly(stream, ranges[i], direction);
    });
}

void stream_upload_ranges(struct gpu_stream *stream, const struct copy_range *ranges, size_t count)
{
    transfer(stream, ranges, count, cudaMemcpyHostToDevice);
}

void stream_download_ranges(struct gpu_stream *stream, const struct copy_range *ranges,
                            size_t count)
{
    transfer(stream, ranges, count, cudaMemcpyDeviceToHost);
}

void stream_upload(struct gpu_stream *stream, void *device, const void *host, uint64_t bytes)
{
    struct copy_range range = {device, host, bytes};
    transfer(stream, &range, 1, cudaMemcpyHostToDevice);
}

void stream_download(struct gpu_stream *stream, void *host, const void *device, uint64_t bytes)
{
    struct copy_range range = {host, device, bytes};
    transfer(stream, &range, 1, cudaMemcpyDeviceToHost);
}

void pinned_download(struct gpu_stream *stream, void *host, const void *device, uint64_t bytes)
{
    in_turn(stream, [&] { copy_directly(stream, {host, device, bytes}, cudaMemcpyDeviceToHost); });
}

void append_vertex_columns(struct gpu_stream *stream, struct chunk *rows, const uint32_t *device,
                           int width, uint64_t count)
{
    uint64_t bytes = count * sizeof *device;
    struct copy_range columns[MAX_COLUMNS];
    for (int i = 0; i < width; i++)
        columns[i] = {(uint32_t *)rows->columns[i].values + rows->count, device + i * count, bytes};
    rows->count += count;
    if (width < 2 || bytes == 0 || bytes * width >= LEAST_STAGED_BYTES)
        return transfer(stream, columns, width, cudaMemcpyDeviceToHost);
    /* One copy for all columns, since a short listing's time is mostly that of its calls. */
    size_t apart = (char *)columns[1].to - (char *)columns[0].to;
    in_turn(stream, [&] {
        stream_check(stream, cudaMemcpy2DAsync(columns[0].to, apart, device, bytes, bytes, width,
                                               cudaMemcpyDeviceToHost, stream->cuda));
    });
}
