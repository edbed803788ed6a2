/* Device memory for graphs and scratch, handed out from the host. Any thread.
 *
 * The pool is stream-ordered without events. A block freed on a stream may still be in use by
 * kernels queued there, so it waits in that stream's own free lists. Later work on the same stream
 * can have it at once; everyone else can once the stream has been waited for and settled. */
#pragma once

#include "gpu/memory/free_lists.h"
#include "graph/model.h"

struct pool;

/* A zeroed value is ready. One thread at a time. Settle it before it goes away. */
struct pool_stream {
    struct free_lists freed;
    uint64_t freed_bytes;
};

struct pool *pool_open(uint64_t budget, struct error *err);
/* Every block must have been freed and settled. */
void pool_close(struct pool *pool);

/* A block that no kernel is using. */
struct pool_block *pool_alloc(struct pool *pool, uint64_t bytes, struct error *err);
/* A block that this stream has freed, or NULL if none is large enough. */
struct pool_block *pool_reuse(struct pool *pool, struct pool_stream *stream, uint64_t bytes);

/* `stream` is NULL if no kernel can still be using the block. */
void pool_free(struct pool *pool, struct pool_stream *stream, struct pool_block *block);
/* Frees all but the first `bytes`. */
void pool_shrink(struct pool *pool, struct pool_stream *stream, struct pool_block *block,
                 uint64_t bytes);
/* Call when everything queued on the stream has finished. */
void pool_settle(struct pool *pool, struct pool_stream *stream);

/* Gives the card back the memory that has lain idle since the previous call. */
void pool_trim(struct pool *pool);

/* Never blocks. */
struct engine_memory pool_statistics(const struct pool *pool);
