#include "gpu/copies.cuh"
#include "gpu/heap/heap.cuh"

extern "C" {
#include "gpu/gpu.h"
#include "tests/unit/heap/rig.h"
}

#include <check.h>
#include <stdlib.h>

struct rig {
    struct engine *engine;
    struct gpu_stream *stream;
    struct control control;
    struct error err;
    struct heap heap;
    uint64_t used_at_first;
};

static void wait_for(struct rig *rig)
{
    ck_assert_msg(stream_end(rig->stream), "%s", rig->err.message);
}

struct rig *rig_open(void)
{
    struct rig *rig = (struct rig *)calloc(1, sizeof *rig);
    rig->engine = gpu_engine_open(0, NULL, &rig->err);
    ck_assert_msg(rig->engine != NULL, "%s", rig->err.message);
    struct stream *stream = rig->engine->ops->stream_open(rig->engine, &rig->err);
    ck_assert_msg(stream != NULL, "%s", rig->err.message);
    stream->control = &rig->control;
    rig->stream = stream_begin(stream, &rig->err);
    rig->used_at_first = rig->engine->ops->memory(rig->engine).used;
    return rig;
}

void rig_close(struct rig *rig)
{
    heap_close(rig->stream->engine, &rig->heap);
    struct engine_memory memory = rig_settle(rig);
    ck_assert_uint_eq(memory.used + memory.heap_used + memory.heap_reserved, 0);
    rig->engine->ops->stream_close(&rig->stream->base);
    rig->engine->ops->close(rig->engine);
    free(rig);
}

void rig_grow(struct rig *rig, uint64_t bytes)
{
    uint64_t before = rig->heap.figures.reserved;
    heap_grow(rig->stream, &rig->heap, bytes);
    wait_for(rig);
    ck_assert_uint_le(rig->heap.figures.reserved - before, heap_growth_bytes(bytes));
}

struct engine_memory rig_settle(struct rig *rig)
{
    heap_settle(rig->stream, &rig->heap);
    wait_for(rig);
    struct engine_memory memory = rig->engine->ops->memory(rig->engine);
    memory.used -= rig->used_at_first;
    return memory;
}

/* One byte in each granule, so that any overlap shows. */
static __device__ void stamp(struct block block, uint32_t owner)
{
    for (uint64_t i = 0; block.address && i < block.bytes; i += GRANULE_BYTES)
        ((volatile uint8_t *)block.address)[i] = (uint8_t)hash_slot(owner + (uint32_t)i, 256);
}

static __device__ bool is_spoiled(struct block block, uint32_t owner)
{
    bool spoiled = false;
    for (uint64_t i = 0; block.address && i < block.bytes; i += GRANULE_BYTES)
        spoiled |= ((volatile uint8_t *)block.address)[i] != hash_slot(owner + (uint32_t)i, 256);
    return spoiled;
}

static __global__ void allocate(const __grid_constant__ struct heap_view heap, struct block *blocks,
                                size_t count, enum company company)
{
    uint64_t i = thread_index();
    bool wants = i < count && !blocks[i].address;
    uint32_t side = hash_slot((uint32_t)i, 3);
    uint32_t lanes = company == WHOLE_WARPS   ? WHOLE_WARP
                     : company == SPLIT_WARPS ? __match_any_sync(WHOLE_WARP, side)
                                              : 1U << warp_lane();
    void *address = heap_alloc(heap, wants ? blocks[i].bytes : 0, lanes);
    if (wants) {
        blocks[i].address = (uint64_t)address;
        stamp(blocks[i], (uint32_t)blocks[i].address);
    }
}

/* Backwards, so that a block is freed by another thread than made it. */
static __global__ void release(const __grid_constant__ struct heap_view heap, struct block *blocks,
                               size_t count, uint64_t *spoiled)
{
    if (thread_index() >= count)
        return;
    struct block *block = blocks + count - 1 - thread_index();
    if (is_spoiled(*block, (uint32_t)block->address))
        atomic_add(spoiled, 1);
    heap_free(heap, (void *)block->address, block->bytes);
    block->address = 0;
}

template <class Launch>
static uint64_t with_blocks(struct rig *rig, struct block *blocks, size_t count, Launch launch)
{
    struct arrays scratch = {};
    struct block *device = arrays_add<struct block>(rig->stream, &scratch, count);
    uint64_t *counter = arrays_add_zeroed<uint64_t>(rig->stream, &scratch, 1);
    stream_upload(rig->stream, device, blocks, count * sizeof *blocks);
    launch(device, counter);
    stream_download(rig->stream, blocks, device, count * sizeof *blocks);
    uint64_t counted = stream_read(rig->stream, counter);
    arrays_free(rig->stream, &scratch);
    wait_for(rig);
    return counted;
}

void rig_allocate(struct rig *rig, struct block *blocks, size_t count, enum company company)
{
    with_blocks(rig, blocks, count, [&](struct block *device, uint64_t *) {
        launch_each(rig->stream, allocate, count, rig->heap.view, device, count, company);
    });
}

uint64_t rig_free(struct rig *rig, struct block *blocks, size_t count)
{
    return with_blocks(rig, blocks, count, [&](struct block *device, uint64_t *spoiled) {
        launch_each(rig->stream, release, count, rig->heap.view, device, count, spoiled);
    });
}

static __global__ void churn(const __grid_constant__ struct heap_view heap, uint32_t rounds,
                             uint32_t most_bytes, struct churn_report *total)
{
    enum { KEPT = 4 };
    struct block kept[KEPT] = {};
    struct churn_report report = {};
    uint32_t owner = (uint32_t)thread_index() * KEPT;
    auto give_up = [&](uint32_t slot) {
        report.spoiled += is_spoiled(kept[slot], owner + slot);
        heap_free(heap, (void *)kept[slot].address, kept[slot].bytes);
        kept[slot] = {};
    };
    for (uint32_t round = 0; round < rounds; round++) {
        uint64_t draw = 3 * (thread_index() * rounds + round);
        uint32_t slot = (uint32_t)(generator_uniform(draw) * KEPT);
        give_up(slot);
        if (generator_uniform(draw + 1) < 0.75) {
            kept[slot].bytes = (uint64_t)pow((double)most_bytes, generator_uniform(draw + 2));
            kept[slot].address = (uint64_t)heap_alloc(heap, kept[slot].bytes);
            (kept[slot].address ? report.served : report.refused)++;
            stamp(kept[slot], owner + slot);
        }
        if (round % 4 == 0) /* Where the emulator's threads take turns. */
            __syncthreads();
    }
    for (uint32_t slot = 0; slot < KEPT; slot++)
        give_up(slot);
    warp_add(&total->served, report.served);
    warp_add(&total->refused, report.refused);
    warp_add(&total->spoiled, report.spoiled);
}

struct churn_report rig_churn(struct rig *rig, uint32_t threads, uint32_t rounds,
                              uint32_t most_bytes)
{
    struct arrays scratch = {};
    struct churn_report *total = arrays_add_zeroed<struct churn_report>(rig->stream, &scratch, 1);
    launch_each(rig->stream, churn, threads, rig->heap.view, rounds, most_bytes, total);
    struct churn_report report = stream_read(rig->stream, total);
    arrays_free(rig->stream, &scratch);
    wait_for(rig);
    return report;
}
