/* Runs one of the survey's tests on our heap, CUDA's malloc or a bump pointer.
 *
 *     heap gqd|cuda|bump TEST
 */
#include "bench/survey/survey.cuh"
#include "gpu/heap/heap.cuh"

extern "C" {
#include "gpu/gpu.h"
}

#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>

struct our_heap {
    static const int SLOWNESS = 1;
    struct for_kernels {
        struct heap_view heap;

        __device__ void *take(uint64_t bytes) const
        {
            return heap_alloc(heap, bytes);
        }

        __device__ void give(void *block, uint64_t bytes) const
        {
            heap_free(heap, block, bytes);
        }
    } view;

    struct control control = {};
    struct error err;
    struct heap heap = {};
    struct gpu_stream *stream;

    explicit our_heap(uint64_t bytes)
    {
        static struct engine *engine = gpu_engine_open(0, NULL, &err);
        if (!engine || !(stream = stream_open_bare((struct gpu_engine *)engine, &err)))
            fail(err.message);
        stream->base.control = &control;
        stream_begin(&stream->base, &err);
        for (uint64_t grown = 0; grown < bytes; grown += MAX_ARENA_BYTES)
            heap_grow(stream, &heap, smaller(bytes - grown, MAX_ARENA_BYTES));
        if (!stream_end(stream))
            fail(err.message);
        view.heap = heap.view;
    }

    ~our_heap()
    {
        heap_close(stream->engine, &heap);
        gpu_stream_close(&stream->base);
    }

    void all_freed()
    {
    }
};

/* Its heap's size can be set only before the first use, so later rounds get no fresh one. */
struct cuda_heap {
    static const int SLOWNESS = 64;
    struct for_kernels {
        __device__ void *take(uint64_t bytes) const
        {
            return malloc(bytes);
        }

        __device__ void give(void *block, uint64_t) const
        {
            free(block);
        }
    } view;

    explicit cuda_heap(uint64_t bytes)
    {
        static cudaError_t status = cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes);
        check(status);
    }

    void all_freed()
    {
    }
};

/* The least that an allocator can do: one atomic for a warp, and no freeing until all is free. */
struct bump_pointer {
    static const int SLOWNESS = 1;
    struct for_kernels {
        char *memory;
        unsigned long long *taken, capacity;

        __device__ void *take(uint64_t bytes) const
        {
            auto together = cooperative_groups::coalesced_threads();
            unsigned long long rounded = heap_block_bytes(bytes), shared = 0;
            unsigned long long through = cooperative_groups::inclusive_scan(together, rounded);
            if (together.thread_rank() == together.size() - 1)
                shared = atomicAdd(taken, through);
            uint64_t start = together.shfl(shared, together.size() - 1) + through - rounded;
            return start + rounded <= capacity ? memory + start : NULL;
        }

        __device__ void give(void *, uint64_t) const
        {
        }
    } view;

    explicit bump_pointer(uint64_t bytes)
        : view{device_array<char>(bytes), device_array<unsigned long long>(1), bytes}
    {
        all_freed();
    }

    ~bump_pointer()
    {
        check(cudaFree(view.memory));
        check(cudaFree(view.taken));
    }

    void all_freed()
    {
        check(cudaMemset(view.taken, 0, sizeof *view.taken));
    }
};

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "gqd") == 0)
        return run_survey<our_heap>(argv[2]);
    if (argc == 3 && strcmp(argv[1], "cuda") == 0)
        return run_survey<cuda_heap>(argv[2]);
    if (argc == 3 && strcmp(argv[1], "bump") == 0)
        return run_survey<bump_pointer>(argv[2]);
    fail("usage: heap gqd|cuda|bump TEST");
}
