#include "gpu/memory/arrays.cuh"

#include <assert.h>

static void attach(struct arrays *arrays, struct pool_block *block)
{
    assert(arrays->count < MAX_ARRAYS);
    arrays->blocks[arrays->count++] = block;
    arrays->bytes += block->bytes;
}

static struct pool_block *detach(struct arrays *arrays, const void *array)
{
    int i = 0;
    while (i < arrays->count && arrays->blocks[i]->address != (uint64_t)array)
        i++;
    assert(i < arrays->count);
    struct pool_block *block = arrays->blocks[i];
    arrays->blocks[i] = arrays->blocks[--arrays->count];
    arrays->bytes -= block->bytes;
    return block;
}

static bool fails_on_purpose(struct gpu_engine *engine)
{
    double one_in = (double)engine->tuning.failing_allocations;
    return one_in > 0 && one_in * generator_uniform(__atomic_fetch_add(&engine->allocations, 1,
                                                                       __ATOMIC_RELAXED)) <
                             1;
}

void *arrays_add_bytes(struct gpu_stream *stream, struct arrays *arrays, uint64_t bytes)
{
    if (!stream->failed && fails_on_purpose(stream->engine)) {
        error_set(stream->err, ERR_OUT_OF_MEMORY, "an allocation failed, as the tuning asks");
        stream_fail(stream);
    }
    if (stream->failed)
        return NULL;
    struct pool_block *block = pool_reuse(stream->engine->pool, &stream->memory, bytes);
    if (!block) {
        /* Settling before growing keeps what the job takes from the pool within its estimate. */
        if (stream->memory.freed_bytes && !stream_wait(stream))
            return NULL;
        if (!(block = pool_alloc(stream->engine->pool, bytes, stream->err))) {
            stream_fail(stream);
            return NULL;
        }
    }
    control_hold(stream->base.control, (int64_t)block->bytes);
    attach(arrays, block);
    device_unpoison(block->address, bytes);
    return (void *)block->address;
}

void arrays_remove(struct gpu_stream *stream, struct arrays *arrays, const void *array)
{
    if (!array)
        return;
    struct pool_block *block = detach(arrays, array);
    control_hold(stream->base.control, -(int64_t)block->bytes);
    device_poison(block->address, block->bytes);
    pool_free(stream->engine->pool, &stream->memory, block);
}

void arrays_shrink(struct gpu_stream *stream, struct arrays *arrays, const void *array,
                   uint64_t bytes)
{
    if (!array)
        return;
    struct pool_block *block = detach(arrays, array);
    uint64_t before = block->bytes;
    device_poison(block->address + bytes, before - bytes);
    pool_shrink(stream->engine->pool, &stream->memory, block, bytes);
    control_hold(stream->base.control, (int64_t)block->bytes - (int64_t)before);
    attach(arrays, block);
}

void arrays_move(struct arrays *to, struct arrays *from, const void *array)
{
    if (array)
        attach(to, detach(from, array));
}

void arrays_free(struct gpu_stream *stream, struct arrays *arrays)
{
    while (arrays->count)
        arrays_remove(stream, arrays, (void *)arrays->blocks[0]->address);
}

void arrays_free_idle(struct engine *engine, struct arrays *arrays)
{
    while (arrays->count) {
        struct pool_block *block = detach(arrays, (void *)arrays->blocks[0]->address);
        device_poison(block->address, block->bytes);
        pool_free(((struct gpu_engine *)engine)->pool, NULL, block);
    }
}
