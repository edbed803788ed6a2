/* Small pieces that kernels share. */
#pragma once

#include "gpu/stream.cuh"

#define WHOLE_WARP 0xffffffffU

/* For __launch_bounds__, which must not ask for more blocks than a multiprocessor holds. Those of
 * compute capability 8.0, 9.0 and 10.x hold 2,048 threads, and the others 1,536. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ / 100 == 10
enum { MOST_RESIDENT_BLOCKS = 2048 / BLOCK_THREADS };
#else
enum { MOST_RESIDENT_BLOCKS = 1536 / BLOCK_THREADS };
#endif

static inline __device__ uint64_t thread_index()
{
    return (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

static inline __device__ uint32_t warp_lane()
{
    return threadIdx.x % WARP_THREADS;
}

template <class T> static inline __device__ T *dynamic_shared()
{
#ifdef __CUDACC__
    extern __shared__ uint4 shared_memory[];
    return (T *)shared_memory;
#else
    return (T *)simt_shared;
#endif
}

static inline __device__ uint64_t atomic_add(uint64_t *counter, uint64_t amount)
{
    return atomicAdd((unsigned long long *)counter, (unsigned long long)amount);
}

/* An atomic addition in device memory that sends nothing back. In a kernel with a fence, such as
 * that of a slice, atomicAdd() fetches the old value even if it is not used. */
static __forceinline__ __device__ void post_add(uint64_t *counter, uint64_t amount)
{
#ifdef __CUDACC__
    asm volatile("red.global.add.u64 [%0], %1;" ::"l"(counter), "l"(amount));
#else
    atomic_add(counter, amount);
#endif
}

static __forceinline__ __device__ void post_add(uint32_t *counter, uint32_t amount)
{
#ifdef __CUDACC__
    asm volatile("red.global.add.u32 [%0], %1;" ::"l"(counter), "r"(amount));
#else
    atomicAdd(counter, amount);
#endif
}

/* Combines the values of each aligned group of `lanes`, always in the same order, and gives all of
 * them the result. All 32 threads of the warp must call it. */
template <class T, class Combine>
static inline __device__ T lanes_reduce(T value, uint32_t lanes, Combine combine)
{
    for (uint32_t distance = lanes / 2; distance; distance /= 2)
        value = combine(value, __shfl_xor_sync(WHOLE_WARP, value, (int)distance));
    return value;
}

template <class T> static inline __device__ T lanes_sum(T value, uint32_t lanes)
{
    return lanes_reduce(value, lanes, [](T a, T b) { return a + b; });
}

template <class T> static inline __device__ T warp_max(T value)
{
    return lanes_reduce(value, WARP_THREADS, [](T a, T b) { return larger(a, b); });
}

/* Lane i gets bit i of every lane: the off-diagonal quarters of ever smaller squares are swapped.
 * All 32 threads of the warp must call it. */
static __forceinline__ __device__ uint32_t transpose_tile(uint32_t bits)
{
#pragma unroll
    for (uint32_t width = 16, low = 0xffff; width; width /= 2, low ^= low << width) {
        uint32_t other = __shfl_xor_sync(WHOLE_WARP, bits, (int)width);
        bits = warp_lane() & width ? (bits & ~low) | (other >> width & low)
                                   : (bits & low) | (other << width & ~low);
    }
    return bits;
}

/* Of the values of this lane and the earlier ones. All 32 threads of the warp must call it. */
template <class T> static __forceinline__ __device__ T sum_through_lane(T value)
{
#pragma unroll
    for (uint32_t distance = 1; distance < WARP_THREADS; distance *= 2) {
        T earlier = __shfl_up_sync(WHOLE_WARP, value, (int)distance);
        value += warp_lane() >= distance ? earlier : 0;
    }
    return value;
}

/* The sum of the earlier threads' values. Every thread of the block must call it, and there must be
 * a barrier between two calls. */
static inline __device__ uint32_t block_sum_before(uint32_t value)
{
    __shared__ uint32_t warp_sums[WARP_THREADS];
    uint32_t sum = sum_through_lane(value), warp = threadIdx.x / WARP_THREADS;
    if (warp_lane() == WARP_THREADS - 1)
        warp_sums[warp] = sum;
    __syncthreads();
    return sum - value +
           __reduce_add_sync(WHOLE_WARP, warp_lane() < warp ? warp_sums[warp_lane()] : 0);
}

/* Adds every thread's `amount` with one atomic. All 32 threads of the warp must call it. */
static inline __device__ void warp_add(uint64_t *counter, uint64_t amount)
{
    amount = lanes_sum(amount, WARP_THREADS);
    if (warp_lane() == 0 && amount)
        atomic_add(counter, amount);
}

/* Gives each thread `wanted` consecutive places at the end of a growing array, and returns the
 * first. Every thread of the block must call it, once in a kernel. */
static inline __device__ uint64_t block_append(uint64_t *length, uint32_t wanted)
{
    __shared__ uint32_t block_wanted;
    __shared__ uint64_t block_first;
    if (threadIdx.x == 0)
        block_wanted = 0;
    __syncthreads();
    uint32_t before = wanted ? atomicAdd(&block_wanted, wanted) : 0;
    __syncthreads();
    if (threadIdx.x == 0)
        block_first = block_wanted ? atomic_add(length, block_wanted) : 0;
    __syncthreads();
    return block_first + before;
}

/* How many of the sorted values are below `key`. */
template <class T, class Index>
static inline __host__ __device__ Index count_below(const T *sorted, Index count, T key)
{
    Index low = 0;
    while (count) {
        Index half = count / 2;
        bool below = sorted[low + half] < key;
        low += below ? half + 1 : 0;
        count = below ? count - half - 1 : half;
    }
    return low;
}

/* The row that holds `item`, where row r holds the items from starts[r] to before starts[r + 1]. */
static inline __device__ uint32_t row_of(const uint64_t *starts, uint32_t rows, uint64_t item)
{
    return count_below(starts + 1, rows, item + 1);
}

/* The same, for an item that is known to lie a little after row `near` begins. */
static inline __device__ uint32_t row_after(const uint64_t *starts, uint32_t rows, uint32_t near,
                                            uint64_t item)
{
    uint32_t reach = 1;
    for (; reach < rows - near && starts[near + reach] <= item; reach *= 2)
        near += reach;
    return near + row_of(starts + near, smaller(reach, rows - near) - 1, item);
}

/* Sorted vertex numbers. */
struct span {
    const uint32_t *ids;
    uint32_t length;
};

#define NOT_FOUND 0xffffffffU

static inline __device__ uint32_t span_find(struct span span, uint32_t id)
{
    uint32_t position = count_below(span.ids, span.length, id);
    return position < span.length && span.ids[position] == id ? position : NOT_FOUND;
}

static inline __device__ struct span span_below(struct span span, uint32_t bound)
{
    if (span.length && span.ids[span.length - 1] >= bound)
        span.length = count_below(span.ids, span.length - 1, bound);
    return span;
}

/* A slot for `vertex` in a hash table of any size. */
static inline __device__ uint32_t hash_slot(uint32_t vertex, uint32_t slots)
{
    return __umulhi(vertex * 0x9e3779b1U, slots);
}
