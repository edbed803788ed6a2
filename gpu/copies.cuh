/* Copies between host and card. Failures stick to the stream. */
#pragma once

#include "gpu/stream.cuh"

struct copy_range {
    void *to;
    const void *from;
    uint64_t bytes;
};

/* ---- In turn with the stream's kernels. These wait, can be stopped, and count as transfer_ms.
 * Large copies are staged, as below. */

void stream_upload_ranges(struct gpu_stream *stream, const struct copy_range *ranges, size_t count);
void stream_download_ranges(struct gpu_stream *stream, const struct copy_range *ranges,
                            size_t count);
void stream_upload(struct gpu_stream *stream, void *device, const void *host, uint64_t bytes);
void stream_download(struct gpu_stream *stream, void *host, const void *device, uint64_t bytes);

/* Fills one column of `rows`, whose type must be `Value`. */
template <class Value>
static inline void download_column(struct gpu_stream *stream, struct chunk *rows, int column,
                                   const Value *device)
{
    stream_download(stream, rows->columns[column].values, device, rows->count * sizeof *device);
}

/* Adds `count` rows to a listing, from `width` columns that follow one another on the card. */
void append_vertex_columns(struct gpu_stream *stream, struct chunk *rows, const uint32_t *device,
                           int width, uint64_t count);

/* ---- Beside the stream's kernels. Threads carry pageable memory through pinned buffers that the
 * engine keeps. */

/* These return when the copy has ended, and can be stopped. They neither wait for the stream's
 * kernels nor hold them up: launch first, then copy memory that no queued work uses. A block that
 * was freed on the stream and allocated again is such memory only after stream_wait(). They add
 * nothing to transfer_ms. */
void staged_upload(struct gpu_stream *stream, const struct copy_range *ranges, size_t count);
void staged_download(struct gpu_stream *stream, const struct copy_range *ranges, size_t count);

static inline void staged_upload(struct gpu_stream *stream, void *device, const void *host,
                                 uint64_t bytes)
{
    struct copy_range range = {device, host, bytes};
    staged_upload(stream, &range, 1);
}

static inline void staged_download(struct gpu_stream *stream, void *host, const void *device,
                                   uint64_t bytes)
{
    struct copy_range range = {host, device, bytes};
    staged_download(stream, &range, 1);
}

/* When the engine closes. */
void stagings_free(struct gpu_engine *engine);

/* ---- Pinned memory, for what is copied again and again. Pinning costs more than one copy. */

/* Zeroed and counted in `budget`; NULL if the stream has failed. Some virtual GPUs refuse to pin
 * it. Copies then work as well, if more slowly, but no kernel may be given its address. */
void *pinned_alloc(struct gpu_stream *stream, struct budget *budget, uint64_t bytes);
/* Any thread, when no copy is using it. Accepts NULL. */
void pinned_free(void *memory);
/* As stream_download(), with no staging. */
void pinned_download(struct gpu_stream *stream, void *host, const void *device, uint64_t bytes);
