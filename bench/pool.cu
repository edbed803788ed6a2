/* Times one allocation and one free: the pool's, and CUDA's stream-ordered allocator's. A ring of
 * live blocks of mixed sizes is replaced in random order, so that blocks split and coalesce.
 * Prints JSON. */
#include "bench/timing.cuh"

extern "C" {
#include "gpu/memory/pool.h"
}

enum { LIVE_BLOCKS = 256, STEPS = 200000, SMALLEST_SHIFT = 8, SIZE_CLASSES = 16 };
static const uint64_t BUDGET_BYTES = UINT64_C(32) << 30;

struct step {
    uint32_t slot, bytes;
};
static struct step steps[STEPS];

/* `replace` frees the slot's block, if it has one, and allocates another. The first round maps the
 * memory and is not timed. */
template <class Replace> static double microseconds_per_step(Replace replace)
{
    double started = 0;
    for (int round = 0; round < 2; round++) {
        started = now_ms();
        for (struct step step : steps)
            replace(step);
    }
    return (now_ms() - started) * 1e3 / STEPS;
}

static double time_pool()
{
    static struct pool_block *blocks[LIVE_BLOCKS];
    static struct pool_stream stream;
    struct error err;
    struct pool *pool = pool_open(BUDGET_BYTES, &err);
    if (!pool)
        fail(err.message);
    return microseconds_per_step([&](struct step step) {
        struct pool_block **block = &blocks[step.slot];
        if (*block)
            pool_free(pool, &stream, *block);
        if (!(*block = pool_reuse(pool, &stream, step.bytes)) &&
            !(*block = pool_alloc(pool, step.bytes, &err)))
            fail(err.message);
    });
}

static double time_cuda()
{
    static void *blocks[LIVE_BLOCKS];
    cudaStream_t stream;
    cudaMemPool_t pool;
    uint64_t keep_everything = UINT64_MAX;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check(cudaDeviceGetDefaultMemPool(&pool, 0));
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything));
    return microseconds_per_step([&](struct step step) {
        if (blocks[step.slot])
            check(cudaFreeAsync(blocks[step.slot], stream));
        check(cudaMallocAsync(&blocks[step.slot], step.bytes, stream));
    });
}

int main()
{
    check(cudaSetDevice(0));
    for (uint64_t i = 0; i < STEPS; i++)
        steps[i] = {(uint32_t)(generator_uniform(2 * i) * LIVE_BLOCKS),
                    (uint32_t)exp2(SMALLEST_SHIFT + generator_uniform(2 * i + 1) * SIZE_CLASSES)};
    double ours = time_pool();
    printf("{\"pool_us\": %.4f, \"cuda_us\": %.4f}\n", ours, time_cuda());
    return EXIT_SUCCESS;
}
