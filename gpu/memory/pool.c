/* Invariants: the blocks tile the address range; two neighbours are never free in the same lists;
 * and segments are held for every block except those in the shared lists. */
#include "gpu/memory/pool.h"

#include "gpu/memory/segments.h"
#include "runtime/arithmetic.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct pool {
    pthread_mutex_t lock;
    struct segments segments;
    struct free_lists shared;
    struct pool_block *spare_records;
    uint64_t budget;
    uint64_t unsettled; /* Bytes in streams' lists. */

    /* Written under the lock, read without it. */
    _Atomic uint64_t used, reserved, busy, peak, blocks;
};

static void publish(_Atomic uint64_t *figure, uint64_t value)
{
    atomic_store_explicit(figure, value, memory_order_relaxed);
}

static void count_used(struct pool *pool, int64_t bytes, int blocks)
{
    publish(&pool->used, pool->used + (uint64_t)bytes);
    publish(&pool->blocks, pool->blocks + (uint64_t)blocks);
    if (pool->used > pool->peak)
        publish(&pool->peak, pool->used);
}

static uint64_t aligned(uint64_t bytes)
{
    return bytes ? (bytes + BLOCK_ALIGNMENT - 1) & -(uint64_t)BLOCK_ALIGNMENT : BLOCK_ALIGNMENT;
}

struct pool *pool_open(uint64_t budget, struct error *err)
{
    struct pool *pool = calloc(1, sizeof *pool);
    struct pool_block *everything = calloc(1, sizeof *everything);
    if (!pool || !everything) {
        error_no_host_memory(err);
    } else if (segments_open(&pool->segments, budget, err)) {
        pthread_mutex_init(&pool->lock, NULL);
        pool->budget = budget;
        everything->address = pool->segments.address;
        everything->bytes = pool->segments.bytes;
        free_lists_insert(&pool->shared, everything);
        return pool;
    }
    free(pool);
    free(everything);
    return NULL;
}

void pool_close(struct pool *pool)
{
    free(free_lists_find(&pool->shared, pool->segments.bytes));
    for (struct pool_block *record = pool->spare_records, *next; record; record = next) {
        next = record->next;
        free(record);
    }
    segments_close(&pool->segments);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

/* Cuts a block that is in no list after `bytes`. Returns the rest, or NULL if the host is short. */
static struct pool_block *split(struct pool *pool, struct pool_block *block, uint64_t bytes)
{
    struct pool_block *rest = pool->spare_records;
    if (rest)
        pool->spare_records = rest->next;
    else if (!(rest = malloc(sizeof *rest)))
        return NULL;
    *rest = (struct pool_block){.address = block->address + bytes,
                                .bytes = block->bytes - bytes,
                                .before = block,
                                .after = block->after};
    if (block->after)
        block->after->before = rest;
    block->after = rest;
    block->bytes = bytes;
    return rest;
}

static void absorb_next(struct pool *pool, struct pool_block *block)
{
    struct pool_block *next = block->after;
    block->bytes += next->bytes;
    block->after = next->after;
    if (next->after)
        next->after->before = block;
    next->next = pool->spare_records;
    pool->spare_records = next;
}

static void coalesce_into(struct pool *pool, struct free_lists *lists, struct pool_block *block)
{
    if (block->after && block->after->free_in == lists) {
        free_lists_remove(block->after);
        absorb_next(pool, block);
    }
    if (block->before && block->before->free_in == lists) {
        block = block->before;
        free_lists_remove(block);
        absorb_next(pool, block);
    }
    free_lists_insert(lists, block);
}

static struct pool_block *take(struct pool *pool, struct free_lists *lists, uint64_t bytes)
{
    struct pool_block *block = free_lists_find(lists, bytes);
    if (!block)
        return NULL;
    free_lists_remove(block);
    if (block->bytes == bytes)
        return block;
    struct pool_block *rest = split(pool, block, bytes);
    free_lists_insert(lists, rest ? rest : block);
    return rest ? block : NULL;
}

static void give(struct pool *pool, struct pool_stream *stream, struct pool_block *block)
{
    if (stream) {
        stream->freed_bytes += block->bytes;
        pool->unsettled += block->bytes;
    } else {
        segments_release(&pool->segments, block->address, block->bytes);
        publish(&pool->busy, pool->segments.busy_bytes);
    }
    coalesce_into(pool, stream ? &stream->freed : &pool->shared, block);
}

struct pool_block *pool_alloc(struct pool *pool, uint64_t bytes, struct error *err)
{
    bytes = aligned(bytes);
    struct pool_block *block = NULL;
    pthread_mutex_lock(&pool->lock);
    uint64_t available = pool->budget - pool->used - pool->unsettled;
    if (bytes > available || !(block = take(pool, &pool->shared, bytes))) {
        error_over_budget(err, "a step of this job", bytes, available);
    } else if (segments_hold(&pool->segments, block->address, bytes, err)) {
        count_used(pool, (int64_t)bytes, 1);
        publish(&pool->busy, pool->segments.busy_bytes);
    } else {
        coalesce_into(pool, &pool->shared, block);
        block = NULL;
    }
    publish(&pool->reserved, pool->segments.mapped_bytes);
    pthread_mutex_unlock(&pool->lock);
    return block;
}

struct pool_block *pool_reuse(struct pool *pool, struct pool_stream *stream, uint64_t bytes)
{
    bytes = aligned(bytes);
    if (stream->freed_bytes < bytes)
        return NULL;
    pthread_mutex_lock(&pool->lock);
    struct pool_block *block = take(pool, &stream->freed, bytes);
    if (block) {
        stream->freed_bytes -= bytes;
        pool->unsettled -= bytes;
        count_used(pool, (int64_t)bytes, 1);
    }
    pthread_mutex_unlock(&pool->lock);
    return block;
}

void pool_free(struct pool *pool, struct pool_stream *stream, struct pool_block *block)
{
    pthread_mutex_lock(&pool->lock);
    count_used(pool, -(int64_t)block->bytes, -1);
    give(pool, stream, block);
    pthread_mutex_unlock(&pool->lock);
}

void pool_shrink(struct pool *pool, struct pool_stream *stream, struct pool_block *block,
                 uint64_t bytes)
{
    pthread_mutex_lock(&pool->lock);
    struct pool_block *rest;
    if (aligned(bytes) < block->bytes && (rest = split(pool, block, aligned(bytes)))) {
        count_used(pool, -(int64_t)rest->bytes, 0);
        give(pool, stream, rest);
    }
    pthread_mutex_unlock(&pool->lock);
}

void pool_settle(struct pool *pool, struct pool_stream *stream)
{
    if (!stream->freed_bytes)
        return;
    pthread_mutex_lock(&pool->lock);
    for (struct pool_block *block; (block = free_lists_find(&stream->freed, BLOCK_ALIGNMENT));) {
        free_lists_remove(block);
        give(pool, NULL, block);
    }
    pool->unsettled -= stream->freed_bytes;
    stream->freed_bytes = 0;
    pthread_mutex_unlock(&pool->lock);
}

void pool_trim(struct pool *pool)
{
    for (bool first = true, more = true; more; first = false) {
        pthread_mutex_lock(&pool->lock);
        if (first)
            segments_age(&pool->segments);
        more = segments_unmap_one(&pool->segments);
        publish(&pool->reserved, pool->segments.mapped_bytes);
        pthread_mutex_unlock(&pool->lock);
    }
}

struct engine_memory pool_statistics(const struct pool *pool)
{
    uint64_t used = pool->used, busy = pool->busy;
    return (struct engine_memory){.used = used,
                                  .reserved = pool->reserved,
                                  .stranded = minus(busy, used),
                                  .budget = pool->budget,
                                  .peak = pool->peak,
                                  .blocks = pool->blocks};
}
